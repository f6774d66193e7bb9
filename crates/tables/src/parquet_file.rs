//! A table as a Parquet file.

use std::{fs::File, io, io::Write, iter, sync::Arc};

use parquet::{
    basic::{Compression, Type as Physical},
    column::reader::{ColumnReader, ColumnReaderImpl},
    data_type::{ByteArray, ByteArrayType, DataType, FloatType},
    errors::{ParquetError, Result},
    file::{
        properties::WriterProperties,
        reader::{FileReader, SerializedFileReader},
        writer::{SerializedFileWriter, SerializedRowGroupWriter},
    },
    schema::{
        parser::parse_message_type,
        types::{ColumnDescriptor, ColumnPath, SchemaDescriptor},
    },
};

use crate::{Row, Rows, Table, invalid};

const SCHEMA: &str = "message signatures {
    required binary name (STRING);
    required group signature (LIST) { repeated group list { required float element; } }
    optional binary label (STRING);
    required binary model (STRING);
}";
/// Rows are written in groups of about this many numbers.
const GROUP_NUMBERS: usize = 1 << 23;
const ROWS_READ_AT_ONCE: usize = 1024;

pub(crate) fn write(out: impl Write + Send, table: &Table) -> Result<()> {
    let properties = WriterProperties::builder()
        .set_compression(Compression::SNAPPY)
        .set_dictionary_enabled(false)
        .set_column_dictionary_enabled(ColumnPath::from("label"), true)
        .set_column_dictionary_enabled(ColumnPath::from("model"), true);
    let schema = Arc::new(parse_message_type(SCHEMA)?);
    let mut file = SerializedFileWriter::new(out, schema, Arc::new(properties.build()))?;
    let width = table.signatures.iter().map(|signature| signature.len()).fold(1, usize::max);
    let step = GROUP_NUMBERS.div_ceil(width);
    let groups = table.names.chunks(step).zip(table.signatures.chunks(step));
    for ((names, signatures), labels) in groups.zip(table.labels.chunks(step)) {
        let mut group = file.next_row_group()?;
        write_texts(&mut group, names.iter().copied(), None)?;
        // An empty list takes one slot, which is marked as undefined.
        let slots = |row: &[f32]| 0..row.len().max(1);
        let defined =
            signatures.iter().flat_map(|row| slots(row).map(|_| i16::from(!row.is_empty())));
        let continued =
            signatures.iter().flat_map(|row| slots(row).map(|slot| i16::from(slot > 0)));
        let (defined, continued): (Vec<_>, Vec<_>) = (defined.collect(), continued.collect());
        write_column::<FloatType>(
            &mut group,
            &signatures.concat(),
            Some(&defined),
            Some(&continued),
        )?;
        let defined: Vec<_> = labels.iter().map(|label| i16::from(label.is_some())).collect();
        write_texts(&mut group, labels.iter().flatten().copied(), Some(&defined))?;
        write_texts(&mut group, iter::repeat_n(table.model, names.len()), None)?;
        group.close()?;
    }
    file.close().map(drop)
}

fn write_texts<'a>(
    group: &mut SerializedRowGroupWriter<impl Write + Send>,
    texts: impl Iterator<Item = &'a str>,
    defined: Option<&[i16]>,
) -> Result<()> {
    let values: Vec<_> = texts.map(ByteArray::from).collect();
    write_column::<ByteArrayType>(group, &values, defined, None)
}

fn write_column<T: DataType>(
    group: &mut SerializedRowGroupWriter<impl Write + Send>,
    values: &[T::T],
    defined: Option<&[i16]>,
    continued: Option<&[i16]>,
) -> Result<()> {
    let mut column = group.next_column()?.expect("the schema has each column that is written");
    column.typed::<T>().write_batch(values, defined, continued)?;
    column.close()
}

pub(crate) fn read(file: File) -> io::Result<Rows> {
    let file = SerializedFileReader::new(file)?;
    let layout = Layout::of(file.metadata().file_metadata().schema_descr())?;
    let batches = (0..file.num_row_groups()).flat_map(move |group| {
        let (mut columns, fault) = match layout.open(&file, group) {
            Ok(columns) => (Some(columns), None),
            Err(fault) => (None, Some(Err(fault))),
        };
        let next = move || {
            let batch = columns.as_mut()?.next_batch();
            if !batch.as_ref().is_ok_and(|rows| !rows.is_empty()) {
                columns = None;
            }
            Some(batch)
        };
        fault.into_iter().chain(iter::from_fn(next))
    });
    Ok(Box::new(batches.flat_map(|batch| match batch {
        Ok(rows) => rows.into_iter().map(Ok).collect(),
        Err(fault) => vec![Err(fault.into())],
    })))
}

/// Which leaf of the schema holds what.
struct Layout {
    name: usize,
    signature: usize,
    label: Option<usize>,
    model: Option<usize>,
}

impl Layout {
    fn of(schema: &SchemaDescriptor) -> io::Result<Self> {
        let title = |leaf: usize| schema.columns()[leaf].path().parts()[0].as_str();
        let leaves = |test: fn(&ColumnDescriptor) -> bool| {
            (0..schema.num_columns()).filter(move |&leaf| test(&schema.columns()[leaf]))
        };
        let texts = || {
            leaves(|leaf| {
                let kinds = [Physical::BYTE_ARRAY, Physical::INT32, Physical::INT64];
                leaf.max_rep_level() == 0 && kinds.contains(&leaf.physical_type())
            })
        };
        let text = |wanted: &str| texts().find(|&leaf| title(leaf).eq_ignore_ascii_case(wanted));
        let lists: Vec<_> = leaves(|leaf| {
            leaf.max_rep_level() == 1
                && [Physical::FLOAT, Physical::DOUBLE].contains(&leaf.physical_type())
        })
        .collect();
        let named = lists.iter().find(|&&leaf| title(leaf).eq_ignore_ascii_case("signature"));
        let signature = named.or(lists.first().filter(|_| lists.len() == 1));
        let (Some(name), Some(&signature)) = (text("name").or_else(|| text("id")), signature)
        else {
            let titles: Vec<_> = (0..schema.num_columns()).map(title).take(12).collect();
            return Err(invalid(format!(
                "needs a column `name`, and lists of 32-bit or 64-bit floats in a column \
                 `signature`; its columns begin {titles:?}"
            )));
        };
        Ok(Self { name, signature, label: text("label"), model: text("model") })
    }

    fn open(&self, file: &SerializedFileReader<File>, group: usize) -> Result<Columns> {
        let group = file.get_row_group(group)?;
        let column = |leaf| -> Result<_> {
            let present = group.metadata().column(leaf).column_descr().max_def_level();
            Ok(Column { reader: group.get_column_reader(leaf)?, present })
        };
        Ok(Columns {
            name: column(self.name)?,
            signature: column(self.signature)?,
            label: self.label.map(column).transpose()?,
            model: self.model.map(column).transpose()?,
        })
    }
}

/// Of one group of rows.
struct Columns {
    name: Column,
    signature: Column,
    label: Option<Column>,
    model: Option<Column>,
}

impl Columns {
    fn next_batch(&mut self) -> Result<Vec<Row>> {
        let (names, signatures) = (self.name.texts()?, self.signature.lists()?);
        let optional = |column: &mut Option<Column>| {
            column.as_mut().map_or_else(|| Ok(vec![None; names.len()]), Column::texts)
        };
        let (labels, models) = (optional(&mut self.label)?, optional(&mut self.model)?);
        if [signatures.len(), labels.len(), models.len()] != [names.len(); 3] {
            return Err(ParquetError::General("the columns differ in length".into()));
        }
        let rows = names.into_iter().zip(signatures).zip(labels.into_iter().zip(models));
        let rows = rows.map(|((name, signature), (label, model))| Row {
            name: name.unwrap_or_default(),
            label,
            model,
            signature,
        });
        Ok(rows.collect())
    }
}

struct Column {
    reader: ColumnReader,
    /// The definition level of a value that is there.
    present: i16,
}

impl Column {
    fn texts(&mut self) -> Result<Vec<Option<String>>> {
        let (present, mut texts) = (self.present, Vec::new());
        match &mut self.reader {
            ColumnReader::ByteArrayColumnReader(reader) => {
                let mut values = Vec::new();
                read_slots(reader, present, |_, value| values.push(value))?;
                for value in values {
                    texts.push(value.map(|text| text.as_utf8().map(String::from)).transpose()?);
                }
            }
            ColumnReader::Int32ColumnReader(reader) => {
                read_slots(reader, present, |_, value| texts.push(value.map(|n| n.to_string())))?;
            }
            ColumnReader::Int64ColumnReader(reader) => {
                read_slots(reader, present, |_, value| texts.push(value.map(|n| n.to_string())))?;
            }
            _ => unreachable!("the layout takes no other column for text"),
        }
        Ok(texts)
    }

    /// What is missing becomes NaN.
    fn lists(&mut self) -> Result<Vec<Vec<f32>>> {
        let mut lists: Vec<Vec<f32>> = Vec::new();
        let mut add = |continues: bool, number: Option<f32>| {
            let number = number.unwrap_or(f32::NAN);
            match lists.last_mut().filter(|_| continues) {
                Some(list) => list.push(number),
                None => lists.push(vec![number]),
            }
        };
        match &mut self.reader {
            ColumnReader::FloatColumnReader(reader) => read_slots(reader, self.present, add)?,
            ColumnReader::DoubleColumnReader(reader) => {
                let narrow = |continues, wide: Option<f64>| add(continues, wide.map(|n| n as f32));
                read_slots(reader, self.present, narrow)?;
            }
            _ => unreachable!("the layout takes no other column for signatures"),
        }
        Ok(lists)
    }
}

/// Reads a batch of rows, and tells of each slot whether it continues a list, and its value.
fn read_slots<T: DataType>(
    reader: &mut ColumnReaderImpl<T>,
    present: i16,
    mut visit: impl FnMut(bool, Option<T::T>),
) -> Result<()> {
    let (mut defined, mut continued, mut values) = (Vec::new(), Vec::new(), Vec::new());
    let (defined_out, continued_out) = (Some(&mut defined), Some(&mut continued));
    let (.., slots) =
        reader.read_records(ROWS_READ_AT_ONCE, defined_out, continued_out, &mut values)?;
    let mut values = values.into_iter();
    for slot in 0..slots {
        let is_there = defined.get(slot).is_none_or(|&level| level == present);
        let continues = continued.get(slot).is_some_and(|&level| level > 0);
        visit(continues, if is_there { values.next() } else { None });
    }
    Ok(())
}
