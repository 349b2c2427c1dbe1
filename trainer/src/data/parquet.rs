//! Parquet. Only the wanted columns are decoded.

use super::columns::Cells;
use super::limits::Meter;
use super::{Emit, Failure};
use parquet::file::reader::{FileReader, SerializedFileReader};
use parquet::record::Field;
use parquet::schema::types::Type;
use std::path::Path;

pub(super) fn read(
    path: &Path,
    meter: &Meter,
    cells: &mut Cells,
    emit: &mut Emit<'_>,
) -> Result<(), Failure> {
    let file = SerializedFileReader::new(std::fs::File::open(path)?)?;
    let schema = file.metadata().file_metadata().schema();
    let wanted = schema.get_fields().iter().filter_map(|column| {
        cells.find(column.name().as_bytes()).map(|cell| (cell, column.clone()))
    });
    let (wanted, columns): (Vec<_>, Vec<_>) = wanted.unzip();
    if wanted.is_empty() {
        return Err(cells.missing(cells.key()).into());
    }
    let projection = Type::group_type_builder(schema.name()).with_fields(columns).build()?;
    for (number, row) in (1..).zip(file.get_row_iter(Some(projection))?) {
        let row = row.map_err(|error| Failure(Some(number), error.into()))?;
        for (&cell, (_, value)) in wanted.iter().zip(row.get_column_iter()) {
            let text = plain_text(value);
            meter
                .take(text.as_ref().map_or(0, Vec::len))
                .map_err(|error| Failure(Some(number), error.into()))?;
            cells.set(cell, text)?;
        }
        if emit(cells, number)?.is_break() {
            break;
        }
    }
    Ok(())
}

fn plain_text(value: &Field) -> Option<Vec<u8>> {
    match value {
        Field::Null => None,
        Field::Str(text) => Some(text.as_bytes().into()),
        Field::Bytes(bytes) => Some(bytes.data().into()),
        Field::ListInternal(list) => {
            Some(bstr::join(" ", list.elements().iter().filter_map(plain_text)))
        }
        other => Some(other.to_string().into()),
    }
}
