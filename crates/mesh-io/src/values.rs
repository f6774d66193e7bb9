//! One view of text and binary bodies, for the formats that come in both.

use shapeprint_mesh::Point;

use crate::{
    Place, arrays,
    binary::{Scalar, Stream},
    error::{Fault, Parsed},
    memory,
    text::Cursor,
};

/// Why a row could not be read.
pub(crate) enum Stop {
    End,
    Fault(Fault),
}

impl From<Fault> for Stop {
    fn from(fault: Fault) -> Self {
        Self::Fault(fault)
    }
}

impl Stop {
    /// The fault to report after `complete` of the `declared` rows.
    #[cold]
    pub fn in_rows(self, declared: usize, what: &str, complete: usize, place: Place) -> Fault {
        match self {
            Self::End => Fault::truncated(declared, what, complete).at(place),
            Self::Fault(fault) => fault.at(place),
        }
    }
}

/// A stream of numbers whose types the reader knows.
pub(crate) trait Values {
    fn real(&mut self, kind: Scalar) -> Result<f64, Stop>;

    /// A count or an index.
    fn whole(&mut self, kind: Scalar) -> Result<usize, Stop>;

    /// At most how many rows of these kinds remain.
    fn room_for_rows(&self, row: impl Iterator<Item = Scalar>) -> usize;

    fn place(&self) -> Place;

    /// Replaces `row` with the next `count` values.
    #[inline(always)]
    fn reals(&mut self, kind: Scalar, count: usize, row: &mut Vec<f64>) -> Result<(), Stop> {
        row.clear();
        for _ in 0..count {
            row.push(self.real(kind)?);
        }
        Ok(())
    }

    /// The next `count` rows of three coordinates.
    fn points(&mut self, kind: Scalar, count: usize) -> Parsed<Vec<Point>> {
        let mut points = memory::reserve(count.min(self.room_for_rows([kind; 3].into_iter())))?;
        for done in 0..count {
            let mut next = || Ok(Point::new(self.real(kind)?, self.real(kind)?, self.real(kind)?));
            let point = next();
            points.push(
                point.map_err(|stop: Stop| stop.in_rows(count, "points", done, self.place()))?,
            );
        }
        Ok(points)
    }

    /// The next `count` rows of `N` counts or indices, which the caller must check.
    fn whole_numbers<const N: usize>(
        &mut self,
        kind: Scalar,
        count: usize,
        what: &str,
    ) -> Parsed<Vec<[u32; N]>> {
        let mut rows = memory::reserve(count.min(self.room_for_rows([kind; N].into_iter())))?;
        for done in 0..count {
            let mut row = [0; N];
            for number in &mut row {
                let whole = self.whole(kind);
                let whole = whole.map_err(|stop| stop.in_rows(count, what, done, self.place()))?;
                *number = whole.try_into().unwrap_or(u32::MAX);
            }
            rows.push(row);
        }
        Ok(rows)
    }

    /// Replaces `ring` with the next `count` values, which are indices of `vertices`.
    #[inline(always)]
    fn indices(
        &mut self,
        kind: Scalar,
        count: usize,
        vertices: usize,
        ring: &mut Vec<u32>,
    ) -> Result<(), Stop> {
        ring.clear();
        for _ in 0..count {
            match self.whole(kind)? {
                index if index < vertices => ring.push(index as u32),
                index => return Err(Fault::index_out_of_range(index, vertices).into()),
            }
        }
        Ok(())
    }
}

impl Values for Cursor<'_> {
    #[inline(always)]
    fn real(&mut self, _: Scalar) -> Result<f64, Stop> {
        if self.more() { Ok(self.number()?) } else { Err(Stop::End) }
    }

    #[inline(always)]
    fn whole(&mut self, _: Scalar) -> Result<usize, Stop> {
        if self.more() { Ok(self.whole_number()?) } else { Err(Stop::End) }
    }

    fn room_for_rows(&self, row: impl Iterator<Item = Scalar>) -> usize {
        self.rest().len().div_ceil(2) / row.count().max(1)
    }

    fn place(&self) -> Place {
        Cursor::place(*self)
    }
}

impl Values for Stream<'_> {
    #[inline(always)]
    fn real(&mut self, kind: Scalar) -> Result<f64, Stop> {
        let bytes = self.rest().get(..kind.size()).ok_or(Stop::End)?;
        self.at += bytes.len();
        Ok(kind.decode(bytes, self.endian))
    }

    #[inline(always)]
    fn whole(&mut self, kind: Scalar) -> Result<usize, Stop> {
        Ok(to_whole(self.real(kind)?)? as usize)
    }

    fn room_for_rows(&self, row: impl Iterator<Item = Scalar>) -> usize {
        self.rest().len() / row.map(Scalar::size).sum::<usize>().max(1)
    }

    fn place(&self) -> Place {
        Place::Byte(self.at)
    }

    fn points(&mut self, kind: Scalar, count: usize) -> Parsed<Vec<Point>> {
        arrays::points(self.take_rows(count, 3 * kind.size(), "points")?, kind, self.endian)
    }

    fn whole_numbers<const N: usize>(
        &mut self,
        kind: Scalar,
        count: usize,
        what: &str,
    ) -> Parsed<Vec<[u32; N]>> {
        arrays::indices(self.take_rows(count, N * kind.size(), what)?, kind, self.endian)
    }
}

impl<'a> Stream<'a> {
    /// The next `count` rows of `size` bytes.
    pub fn take_rows(&mut self, count: usize, size: usize, what: &str) -> Parsed<&'a [u8]> {
        let (rest, end) = (self.rest(), Place::Byte(self.bytes.len()));
        let truncated = || Fault::truncated(count, what, rest.len() / size).at(end);
        let rows = rest.get(..count.saturating_mul(size)).ok_or_else(truncated)?;
        self.at += rows.len();
        Ok(rows)
    }
}

/// A number as an index into a list of `vertices`.
#[inline(always)]
pub(crate) fn to_index(value: f64, vertices: usize) -> Parsed<u32> {
    match to_whole(value)? {
        index if (index as usize) < vertices => Ok(index),
        index => Err(Fault::index_out_of_range(index, vertices)),
    }
}

#[inline(always)]
pub(crate) fn to_whole(value: f64) -> Parsed<u32> {
    match value as u32 {
        whole if f64::from(whole) == value => Ok(whole),
        _ => Err(Fault::new(format!("{value:?} is not a count or an index"))),
    }
}
