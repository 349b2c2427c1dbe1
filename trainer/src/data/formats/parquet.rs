//! Parquet. Only the columns that are of use are decoded.

use super::limits::Meter;
use super::{Cells, Emit, Failure};
use crate::data::Value;
use parquet::file::reader::{FileReader, SerializedFileReader};
use parquet::record::Field;
use parquet::schema::types::Type;
use std::fs::File;

pub(super) fn read(
    file: File,
    meter: &Meter,
    cells: &mut Cells,
    emit: &mut Emit<'_>,
) -> Result<(), Failure> {
    let file = SerializedFileReader::new(file)?;
    let schema = file.metadata().file_metadata().schema();
    let slots =
        cells.find_all(schema.get_fields().iter().map(|column| column.name().as_bytes()))?;
    cells.check_required()?;
    let used = slots.into_iter().zip(schema.get_fields());
    let (slots, columns): (Vec<_>, Vec<_>) =
        used.filter_map(|(slot, column)| Some((slot?, column.clone()))).unzip();
    let projection = Type::group_type_builder(schema.name()).with_fields(columns).build()?;
    for (number, row) in (1..).zip(file.get_row_iter(Some(projection))?) {
        let row = row.map_err(|error| Failure::at(number, error))?;
        for (&slot, (_, field)) in slots.iter().zip(row.get_column_iter()) {
            let value = value(field);
            let bytes = value.as_ref().map_or(0, |value| value.bytes().len());
            meter.take(bytes).map_err(|error| Failure::at(number, error))?;
            cells.set(slot, value)?;
        }
        if emit(cells, number)?.is_break() {
            break;
        }
    }
    Ok(())
}

fn value(field: &Field) -> Option<Value> {
    Some(match field {
        Field::Null => return None,
        Field::Str(text) => Value::Text(text.as_bytes().into()),
        Field::Bytes(bytes) => Value::Text(bytes.data().into()),
        Field::ListInternal(list) => {
            let items: Vec<_> = list.elements().iter().map(value).collect();
            Value::Json(serde_json::to_string(&items).ok()?)
        }
        // Numbers and truth values print as JSON, and dates do not.
        other => match other.to_string() {
            json if serde_json::from_str::<serde::de::IgnoredAny>(&json).is_ok() => {
                Value::Json(json)
            }
            text => Value::Text(text.into()),
        },
    })
}
