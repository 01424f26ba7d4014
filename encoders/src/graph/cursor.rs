//! Reads one field at a time, checks its range, and names it in spans and errors.

use super::error::below;
use super::{Decoder, Error, NodeId};
use crate::Span;

/// A field of a record or of the trailer.
#[derive(Clone, Copy)]
pub(super) struct Field<'a> {
    /// The part that it plays in the format, whatever the node's class.
    pub role: &'static str,
    /// Its name in the node's class.
    pub name: &'a str,
}

impl From<&'static str> for Field<'_> {
    fn from(role: &'static str) -> Self {
        Self { role, name: role }
    }
}

pub(super) struct Cursor<'a> {
    decoder: &'a Decoder<'a>,
    pub offset: usize,
    pub slot_count: usize,
    /// The node whose record is being read, and its class's name once that is known.
    pub node: Option<(NodeId, &'a str)>,
    pub spans: Option<&'a mut Vec<Span>>,
}

impl<'a> Cursor<'a> {
    pub fn new(decoder: &'a Decoder<'a>, offset: usize, spans: Option<&'a mut Vec<Span>>) -> Self {
        Self { decoder, offset, slot_count: 0, node: None, spans }
    }

    /// A number that must be under `limit`.
    pub fn index<'f>(
        &mut self,
        field: impl Into<Field<'f>>,
        what: &'static str,
        limit: usize,
    ) -> Result<usize, Error> {
        self.read(field.into(), |cursor| below(what, cursor.raw_unsigned()?, limit))
    }

    pub fn object<'f>(&mut self, field: impl Into<Field<'f>>) -> Result<usize, Error> {
        self.index(field, "object index", self.decoder.object_count)
    }

    /// The number of things to come. Each takes a byte at least, which bounds what is allocated for them.
    pub fn count(&mut self, role: &'static str) -> Result<usize, Error> {
        self.index(role, "count", self.decoder.bytes.len().saturating_sub(self.offset))
    }

    pub fn signed(&mut self, field: Field) -> Result<i64, Error> {
        self.read(field, Self::raw_signed)
    }

    /// The length of a list, or `None` for a null list.
    pub fn length(&mut self, field: Field) -> Result<Option<u64>, Error> {
        let length = self.read(field, |cursor| match cursor.raw_signed()? {
            length @ ..-1 => Err(Error::Negative { what: "list length", value: length.into() }),
            length => Ok(length),
        })?;
        Ok(length.try_into().ok())
    }

    /// An entry of the table of contents, as the offset of its record.
    pub fn record_offset(&mut self, slot: usize, start: usize) -> Result<usize, Error> {
        let name = if self.spans.is_some() { format!("offset of slot {slot}") } else { String::new() };
        self.read(Field { role: "record_offset", name: &name }, |cursor| {
            let offset = start as i128 - i128::from(cursor.raw_unsigned()?);
            usize::try_from(offset).map_err(|_| Error::Negative { what: "record offset", value: offset })
        })
    }

    pub fn reference<'f>(&mut self, field: impl Into<Field<'f>>) -> Result<NodeId, Error> {
        self.read(field.into(), |cursor| {
            let id = match cursor.decoder.dialect.reference_width(cursor.slot_count) {
                Some(width) => cursor.raw_little_endian(width)?,
                None => cursor.raw_unsigned()?,
            };
            below("order id", id, cursor.slot_count).map(|id| id as NodeId)
        })
    }

    fn read<T: std::fmt::Display>(
        &mut self,
        field: Field,
        raw: impl FnOnce(&mut Self) -> Result<T, Error>,
    ) -> Result<T, Error> {
        let (from, Field { role, name }) = (self.offset, field);
        let value = raw(self).map_err(|error| match self.node {
            Some((id, _)) => error.at(id, name),
            None => error,
        })?;
        if let Some(spans) = &mut self.spans {
            let meaning = match self.node {
                Some((id, "")) => format!("node {id}, {name} = {value}"),
                Some((id, class)) => format!("node {id} {class}, {name} = {value}"),
                None => format!("trailer, {name} = {value}"),
            };
            spans.push(Span::bytes(role, from..self.offset).meaning(meaning));
        }
        Ok(value)
    }

    fn raw_unsigned(&mut self) -> Result<u64, Error> {
        self.decoder.dialect.numbers().read_unsigned(self.decoder.bytes, &mut self.offset)
    }

    fn raw_signed(&mut self) -> Result<i64, Error> {
        self.decoder.dialect.numbers().read_signed(self.decoder.bytes, &mut self.offset)
    }

    fn raw_little_endian(&mut self, width: usize) -> Result<u64, Error> {
        let offset = self.offset;
        let bytes = self.decoder.bytes.get(offset..offset + width).ok_or(Error::Truncated { offset })?;
        self.offset += width;
        Ok(bytes.iter().rev().fold(0, |value, &byte| value * 256 + u64::from(byte)))
    }
}
