//! Values that are only ever read whole, each in one column as compressed JSON.

use miniz_oxide::deflate::compress_to_vec_zlib;
use miniz_oxide::inflate::decompress_to_vec_zlib;
use rusqlite::types::FromSqlError;
use rusqlite::{Result, Row};
use serde::Serialize;
use serde::de::DeserializeOwned;

const FASTEST: u8 = 1;

pub(crate) fn pack(value: &impl Serialize) -> Result<Vec<u8>> {
    Ok(compress_to_vec_zlib(json(value)?.as_bytes(), FASTEST))
}

pub(crate) fn unpack<T: DeserializeOwned>(row: &Row) -> Result<T> {
    let text = decompress_to_vec_zlib(&row.get::<_, Vec<u8>>("document")?);
    parse(&text.map_err(|error| FromSqlError::Other(error.to_string().into()))?)
}

pub(crate) fn json(value: &impl Serialize) -> Result<String> {
    serde_json::to_string(value)
        .map_err(|error| rusqlite::Error::ToSqlConversionFailure(error.into()))
}

pub(crate) fn parse<T: DeserializeOwned>(text: &[u8]) -> Result<T> {
    serde_json::from_slice(text).map_err(|error| FromSqlError::Other(error.into()).into())
}
