//! Tables of x and y, as people and spreadsheets save them.

use crate::{
    Error, Outline,
    error::check_limit,
    polygon::{self, Point},
};

/// Of two separators that read as many rows, the later is taken.
const SEPARATORS: [u8; 5] = [b' ', b',', b'|', b';', b'\t'];
/// How many rows decide the separator.
const SAMPLE_ROWS: usize = 200;
/// A curve is open if its ends are apart by more than this many of its longest step, and by more
/// than this share of its length.
const OPEN_STEPS: f64 = 2.5;
const OPEN_SHARE: f64 = 0.02;

impl Outline {
    /// The most that [`from_csv`](Self::from_csv) takes. A larger file need not be read.
    pub const MAX_CSV_BYTES: u64 = 64 << 20;

    /// Reads rows of x and y, in order along the curve, from at most 64 MiB of text.
    ///
    /// Commas, semicolons, tabs, bars or spaces separate the cells, and where commas do not they are
    /// decimal marks. Titles, empty rows and rows that start with `#` are skipped. A table of more
    /// than two columns needs a header that names `x` and `y`.
    ///
    /// The last row need not repeat the first. But if the step back is more than 2.5 times the
    /// longest other step and 2% of the length, the curve is [open](Error::Open).
    pub fn from_csv(bytes: &[u8]) -> Result<Self, Error> {
        check_limit("bytes", bytes.len() as u64, Self::MAX_CSV_BYTES)?;
        let text = encoding_rs::UTF_8.decode(bytes).0;
        let text = text.replace("\r\n", "\n").replace('\r', "\n");
        let separator = SEPARATORS.into_iter().max_by_key(|&separator| {
            rows(&text, separator).take(SAMPLE_ROWS).filter(|row| row.numbers() >= 2).count()
        });
        let rows = || rows(&text, separator.unwrap_or(b','));
        let points = points(rows())?;
        check_marks(rows())?;
        check_closed(&points)?;
        Self::new(points)
    }
}

struct Row {
    line: usize,
    cells: Vec<String>,
}

impl Row {
    fn numbers(&self) -> usize {
        self.cells.iter().filter(|cell| number(cell).is_some()).count()
    }

    fn filled_columns(&self) -> Vec<usize> {
        (0..self.cells.len()).filter(|&column| !self.cells[column].is_empty()).collect()
    }

    /// The columns headed x and y, perhaps with a unit as in `X (mm)`.
    fn named_columns(&self) -> Option<[usize; 2]> {
        let find = |axis: &str| {
            self.cells.iter().position(|cell| {
                let name = cell.split(['(', '[', '_', ' ']).next();
                name.is_some_and(|name| name.eq_ignore_ascii_case(axis))
            })
        };
        Some([find("x")?, find("y")?])
    }

    /// Whether every cell is what a program writes for a missing number.
    fn is_missing(&self) -> bool {
        let is_mark = |cell: &String| {
            matches!(cell.trim_start_matches('#'), "NA" | "N/A" | "n/a")
                || (cell.starts_with('#') && cell.ends_with(['!', '?']))
        };
        self.cells.iter().filter(|cell| is_mark(cell)).count() >= 2
    }

    /// None for a comment. NumPy's header starts with `#` too, and so do a spreadsheet's errors.
    fn uncommented(mut self, separator: u8) -> Option<Self> {
        let Some(rest) = self.cells[0].strip_prefix('#') else { return Some(self) };
        let is_error = rest.contains(char::is_uppercase) && !rest.contains(char::is_lowercase);
        if self.is_missing() || (is_error && self.numbers() > 0) {
            return Some(self);
        }
        self.cells[0] = rest.trim().into();
        self.cells.retain(|cell| separator != b' ' || !cell.is_empty());
        (self.named_columns().is_some() && self.filled_columns().len() == 2).then_some(self)
    }

    fn fault(&self, cause: String) -> Error {
        Error::Line { line: self.line, cause }
    }

    fn coordinate(&self, column: usize) -> Result<f64, Error> {
        let cell = self.cells.get(column).map_or("", String::as_str);
        number(cell).filter(|value| value.is_finite()).ok_or_else(|| {
            let start: String = cell.chars().take(40).collect();
            self.fault(format!("expected a number in column {}, found {start:?}", column + 1))
        })
    }

    /// The point in a row of a table without a header.
    fn pair(&self) -> Result<Point, Error> {
        match self.filled_columns()[..] {
            [x, y] => Ok([self.coordinate(x)?, self.coordinate(y)?]),
            ref filled => Err(self.fault(format!(
                "expected x and y, found {} cell(s); if there are other columns, add a header \
                 row that names \"x\" and \"y\"",
                filled.len()
            ))),
        }
    }
}

fn number(cell: &str) -> Option<f64> {
    cell.parse().or_else(|_| cell.replace(',', ".").replace('\u{2212}', "-").parse()).ok()
}

/// The rows that hold anything but a comment.
fn rows(text: &str, separator: u8) -> impl Iterator<Item = Row> {
    let mut builder = csv::ReaderBuilder::new();
    builder.has_headers(false).flexible(true).delimiter(separator);
    let records = builder.from_reader(text.as_bytes()).into_records().map_while(Result::ok);
    let rows = records.map(move |record| {
        // The reader gives a record the place where it began to skip empty lines.
        let (line, byte) = record.position().map_or((1, 0), |at| (at.line(), at.byte()));
        let skipped = text.bytes().skip(byte as usize).take_while(|&byte| byte == b'\n').count();
        let cells = record.iter().map(|cell| cell.trim().trim_matches('"'));
        let cells = cells.filter(|cell| separator != b' ' || !cell.is_empty());
        Row { line: line as usize + skipped, cells: cells.map(String::from).collect() }
    });
    rows.filter(|row| row.cells.iter().any(|cell| !cell.is_empty()))
        .filter_map(move |row| row.uncommented(separator))
}

fn points(rows: impl Iterator<Item = Row>) -> Result<Vec<Point>, Error> {
    let mut rows = rows.peekable();
    let mut above = None;
    while let Some(title) = rows.next_if(|row| row.numbers() < 2 && !row.is_missing()) {
        // What stands between the header and the first point is a damaged point, or a row of units.
        let has_header = above.as_ref().is_some_and(|row: &Row| row.named_columns().is_some());
        if has_header && title.numbers() > 0 {
            return Err(title.fault("expected two numbers, found one".into()));
        } else if !has_header || title.named_columns().is_some() {
            above = Some(title);
        }
    }
    rows.peek().ok_or(Error::NoCoordinates)?;
    let Some(above) = above else { return rows.map(|row| row.pair()).collect() };
    let Some([x, y]) = above.named_columns() else {
        if above.numbers() == 1 && above.filled_columns().len() <= 2 && above.cells.len() >= 2 {
            above.pair()?;
        }
        return rows.map(|row| row.pair()).collect();
    };
    let point = |row: Row| match row.filled_columns().last() {
        Some(&last) if last >= above.cells.len() => Err(row.fault(format!(
            "{} cells under a header of {}; is a decimal comma taken for a separator?",
            last + 1,
            above.cells.len()
        ))),
        _ => Ok([row.coordinate(x)?, row.coordinate(y)?]),
    };
    rows.filter(|row| row.cells != above.cells).map(point).collect()
}

/// Beside `950`, `1,234` is ambiguous unless some comma can only be a decimal mark. Beside such a
/// comma, `1.234` is.
fn check_marks(rows: impl Iterator<Item = Row>) -> Result<(), Error> {
    let (mut doubts, mut is_decimal, mut has_hundreds) = ([None, None], [false; 2], false);
    for row in rows {
        for cell in row.cells.iter().filter(|cell| number(cell).is_some()) {
            let mark = usize::from(cell.contains(','));
            has_hundreds |= mark == 0 && number(cell).is_some_and(|value| value.abs() >= 100.0);
            match cell.trim_start_matches(['+', '-', '\u{2212}']).split_once(['.', ',']) {
                None => {}
                Some((whole, rest)) if whole.len() <= 3 && whole != "0" && rest.len() == 3 => {
                    let advice = "may group thousands; use decimal points, and no other marks";
                    doubts[mark]
                        .get_or_insert_with(|| row.fault(format!("the mark in {cell:?} {advice}")));
                }
                Some(_) => is_decimal[mark] = true,
            }
        }
    }
    let [point, comma] = doubts;
    let doubt = match is_decimal {
        [false, true] => point,
        [_, false] => comma.filter(|_| has_hundreds),
        [true, true] => None,
    };
    doubt.map_or(Ok(()), Err)
}

fn check_closed(points: &[Point]) -> Result<(), Error> {
    let &[first, _, .., last] = points else { return Ok(()) };
    let gap = polygon::distance(first, last);
    let steps = points.windows(2).map(|pair| polygon::distance(pair[0], pair[1]));
    let step = steps.fold(0.0, f64::max);
    if gap > OPEN_STEPS * step && gap > OPEN_SHARE * polygon::perimeter(points) {
        return Err(Error::Open { gap, step });
    }
    Ok(())
}
