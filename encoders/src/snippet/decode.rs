//! Reading a snippet back, and naming its bytes.

use super::Error;
use super::layout::{self, CALL, CALL_LENGTH, MOV_DATA_OFFSET, MOV_LENGTH, RET, WINDOW};
use crate::Span;
use crate::cpindex::{Flag, Form, PUSH_BYTE, PUSH_DWORD, Width, Word};

/// A decoded snippet. Bytes after its end are ignored.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Snippet<'a> {
    width: Width,
    word: Word,
    cp_address: u64,
    /// The call's displacement, and the offset from which it counts.
    call: (i32, usize),
    descriptor: Option<u8>,
    copy_offset: usize,
    copy: &'a [u8],
}

/// A cursor over a snippet's bytes.
struct Reader<'a> {
    bytes: &'a [u8],
    offset: usize,
}

impl<'a> Reader<'a> {
    fn take(&mut self, length: usize) -> Result<&'a [u8], Error> {
        let taken = layout::slice("snippet", self.bytes, self.offset, length)?;
        self.offset += length;
        Ok(taken)
    }

    fn number(&mut self, length: usize) -> Result<u64, Error> {
        self.take(length).map(layout::little_endian)
    }

    fn opcode(&mut self, allowed: &[u8], wanted: &'static str) -> Result<u8, Error> {
        let (offset, found) = (self.offset, self.number(1)? as u8);
        if allowed.contains(&found) { Ok(found) } else { Err(Error::Opcode { offset, found, wanted }) }
    }

    fn call(&mut self) -> Result<(i32, usize), Error> {
        self.opcode(&[CALL], "a call")?;
        Ok((self.number(4)? as i32, self.offset))
    }
}

impl<'a> Snippet<'a> {
    /// Reads the snippet at the start of `bytes`.
    pub fn decode(width: Width, bytes: &'a [u8]) -> Result<Self, Error> {
        let mut reader = Reader { bytes, offset: 0 };
        let (word, cp_address, call);
        match width {
            Width::Bits32 => {
                word = match reader.opcode(&[PUSH_BYTE, PUSH_DWORD], "a push")? {
                    PUSH_BYTE => Word(reader.number(1)? as i8 as u32),
                    _ => Word(reader.number(4)? as u32),
                };
                reader.opcode(&[PUSH_DWORD], "a four-byte push")?;
                cp_address = reader.number(4)?;
                call = reader.call()?;
            }
            Width::Bits64 => {
                call = reader.call()?;
                cp_address = reader.number(8)?;
                word = Word(reader.number(4)? as u32);
            }
        }
        let mut snippet = Self { width, word, cp_address, call, descriptor: None, copy_offset: 0, copy: &[] };
        let form = snippet.form();
        if layout::has_descriptor(width, form) {
            snippet.descriptor = Some(reader.number(1)? as u8);
        } else if !word.has(Flag::PATCH8) {
            return Err(Error::NoPatch8(word.0));
        }
        snippet.copy_offset = reader.offset;
        let copy_length = layout::copy_length(width, form, Some(snippet.site_length()));
        snippet.copy = reader.take(copy_length.unwrap_or(WINDOW))?;
        Ok(snippet)
    }

    /// The cpIndex word, as the glue receives it.
    pub fn word(&self) -> Word {
        self.word
    }

    /// The constant pool's address.
    pub fn cp_address(&self) -> u64 {
        self.cp_address
    }

    /// The layout. A 32-bit class snippet reads as a field's: only its helper tells them apart.
    pub fn form(&self) -> Form {
        if self.word.has(Flag::IS_STATIC) {
            Form::Static
        } else if self.word.has(Flag::KEEP_SNIPPET) {
            Form::Constant
        } else if self.width == Width::Bits64 && self.word.has(Flag::PATCH8) {
            Form::Class
        } else {
            Form::Field
        }
    }

    /// The glue or trampoline that a snippet at this address calls.
    pub fn call_target(&self, snippet_address: u64) -> u64 {
        let (displacement, from) = self.call;
        layout::advance(self.width, snippet_address.wrapping_add_signed(displacement.into()), from)
    }

    /// The length of the site's instruction.
    pub fn site_length(&self) -> usize {
        self.descriptor.map_or(MOV_LENGTH, |descriptor| usize::from(descriptor / 16))
    }

    /// Where the displacement or immediate begins in the site's instruction.
    pub fn data_offset(&self) -> usize {
        self.descriptor.map_or(MOV_DATA_OFFSET, |descriptor| usize::from(descriptor % 16))
    }

    /// Where the copy begins in the snippet.
    pub fn copy_offset(&self) -> usize {
        self.copy_offset
    }

    /// The size of the snippet.
    pub fn size(&self) -> usize {
        self.copy_offset + self.copy.len()
    }

    /// The code that the copy keeps, from the site's address on, without a static's `ret`.
    pub fn saved_code(&self) -> Vec<u8> {
        let mut code = self.copy.to_vec();
        if self.form() == Form::Static {
            code.swap_remove(self.site_length());
        }
        code
    }

    /// The code before the call was written over it: [`Self::saved_code`], then the rest of `site`.
    ///
    /// A 64-bit class or constant keeps two bytes only, so the next three come back as zeros.
    pub fn original(&self, site: &[u8]) -> Vec<u8> {
        let mut code = self.saved_code();
        code.resize(code.len().max(CALL_LENGTH), 0);
        code.extend(site.iter().skip(code.len()));
        code
    }

    /// Names every bit of the snippet, in order.
    pub fn spans(&self, snippet_address: u64) -> Vec<Span> {
        let call_start = self.call.1 - CALL_LENGTH;
        let target = format!("to {:#x}", self.call_target(snippet_address));
        let pool = |bytes| Span::bytes("cp_address", bytes).meaning(format!("{:#x}", self.cp_address));
        let mut spans = vec![
            Span::bytes("call", call_start..call_start + 1).meaning("call"),
            Span::bytes("call_target", call_start + 1..self.call.1).meaning(target),
        ];
        match self.width {
            Width::Bits32 => {
                let second_push = call_start - 5;
                spans.push(Span::bytes("push", 0..1).meaning("push the word"));
                spans.extend(self.word.spans_in_memory(self.width, 1, second_push - 1));
                spans.push(Span::bytes("push", second_push..second_push + 1).meaning("push the pool"));
                spans.push(pool(second_push + 1..call_start));
            }
            Width::Bits64 => {
                spans.push(pool(5..13));
                spans.extend(self.word.spans_in_memory(self.width, 13, 4));
            }
        }
        if self.descriptor.is_some() {
            let end = 8 * self.copy_offset;
            spans.push(Span::bits("length", end - 8..end - 4).meaning(self.site_length().to_string()));
            spans.push(Span::bits("data_offset", end - 4..end).meaning(self.data_offset().to_string()));
        }
        spans.extend(self.copy_spans());
        spans.sort_by_key(|span| span.bits.start);
        spans
    }

    fn copy_spans(&self) -> impl Iterator<Item = Span> {
        let (length, end) = (self.site_length().min(self.copy.len()), self.copy.len());
        let mut parts = vec![("copy", 0..length, "the site's instruction")];
        if self.form() == Form::Static {
            let ends_well = self.copy.get(length) == Some(&RET);
            parts.push(("ret", length..length + 1, if ends_well { "ret" } else { "should be ret" }));
            parts.push(("copy", length + 1..WINDOW, "the code after it"));
            parts.push(("displaced", WINDOW.max(length + 1)..end, "the byte that ret stands in for"));
        } else {
            parts.push(("copy", length..end, "the code after it"));
        }
        let at = self.copy_offset;
        parts.into_iter().filter(|(_, bytes, _)| !bytes.is_empty()).map(move |(name, bytes, meaning)| {
            Span::bytes(name, at + bytes.start..at + bytes.end).meaning(meaning)
        })
    }
}
