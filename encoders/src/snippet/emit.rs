//! Building a snippet, and overwriting its site.

use super::Error;
use super::layout::{self, CALL_LENGTH, RET, WINDOW};
use crate::cpindex::{Access, Form, Helper, PUSH_DWORD, Width, Word};

/// The instruction that needs the value, before it is overwritten.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Site<'a> {
    /// Its bytes.
    pub instruction: &'a [u8],
    /// Where its displacement or immediate begins.
    pub data_offset: i64,
    /// The code after it: enough to make eight bytes.
    pub following: &'a [u8],
}

/// Everything that decides a snippet.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Request<'a> {
    /// The inputs of the cpIndex word.
    pub access: Access,
    /// The method's constant pool.
    pub cp_address: u64,
    /// Where the site lies.
    pub site_address: u64,
    /// Where the snippet is to lie.
    pub snippet_address: u64,
    /// Where the glue lies.
    pub helper_address: u64,
    /// `None` if the site was never generated.
    pub site: Option<Site<'a>>,
    /// The code may move, so on 64 bits it must call through the trampoline.
    pub relocatable: bool,
    /// A jump to the glue that lies within a call's reach.
    pub trampoline_address: Option<u64>,
    /// The site's inlined-call index, or -1 in the outermost method.
    pub inlined_site: i64,
    /// If the site's node is a null check, the inlined-call index of its operand.
    pub null_checked_site: Option<i64>,
}

/// A place in a snippet that must change when the code is loaded elsewhere.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize, schemars::JsonSchema),
    serde(tag = "kind", rename_all = "snake_case")
)]
pub enum Relocation {
    /// The displacement of the call to the glue.
    Helper {
        /// From the start of the snippet.
        offset: usize,
    },
    /// An address of, or in, a constant pool.
    ConstantPool {
        /// From the start of the snippet.
        offset: usize,
        /// The inlined call whose pool it is, or -1.
        inlined_site: i64,
    },
}

/// A snippet, and what the code generator records about it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Emitted {
    /// The snippet's bytes.
    pub snippet: Vec<u8>,
    /// The site's instruction, with the call written over its first five bytes.
    pub site: Vec<u8>,
    /// The glue that the snippet calls.
    pub helper: Option<Helper>,
    /// The size to reserve before addresses are known. `None` if that depends on a missing site.
    pub estimate: Option<usize>,
    /// In the order of their offsets.
    pub relocations: Vec<Relocation>,
    /// The address under which the GC map is registered.
    pub gc_map_address: Option<u64>,
}

impl Request<'_> {
    /// Builds the snippet. Without a site it is one zero byte.
    pub fn emit(&self) -> Result<Emitted, Error> {
        let Access { bits, kind, store, .. } = self.access;
        let word = self.access.pack()?;
        let addresses = [
            ("cp_address", self.cp_address),
            ("site_address", self.site_address),
            ("snippet_address", self.snippet_address),
            ("helper_address", self.helper_address),
        ];
        layout::check_widths(bits, &addresses)?;

        let mut out = Emitted {
            snippet: Vec::new(),
            site: Vec::new(),
            helper: None,
            estimate: self.estimate(),
            relocations: Vec::new(),
            gc_map_address: None,
        };
        let Some(site) = self.site else {
            return Ok(Emitted { snippet: vec![0], ..out });
        };
        out.site = self.overwrite(site.instruction)?;
        self.emit_header(word, &mut out)?;
        if layout::has_descriptor(bits, kind.form()) {
            out.snippet.push(site.descriptor()?);
        }
        if (bits, kind.form()) == (Width::Bits32, Form::Constant) {
            // The instruction ends with the address of the constant's slot in the pool.
            let offset = out.snippet.len() + site.instruction.len() - 4;
            out.relocations.push(Relocation::ConstantPool { offset, inlined_site: self.inlined_site });
        }
        out.snippet.extend(site.copy(bits, kind.form())?);
        Ok(Emitted { helper: Some(kind.helper(store)), gc_map_address: Some(self.site_address), ..out })
    }

    /// Exact, except that on 32 bits it always allows for the long push.
    fn estimate(&self) -> Option<usize> {
        let (width, form) = (self.access.bits, self.access.kind.form());
        let header = match width {
            Width::Bits32 => 5 + 5 + CALL_LENGTH,
            Width::Bits64 => CALL_LENGTH + 8 + 4,
        };
        let copy = layout::copy_length(width, form, self.site.map(|site| site.instruction.len()))?;
        Some(header + usize::from(layout::has_descriptor(width, form)) + copy)
    }

    fn overwrite(&self, instruction: &[u8]) -> Result<Vec<u8>, Error> {
        let rest = instruction.get(CALL_LENGTH..).ok_or(Error::ShortInstruction(instruction.len()))?;
        let call = layout::call(self.access.bits, self.site_address, self.snippet_address)
            .ok_or(Error::OutOfReach { input: "snippet_address", address: self.snippet_address })?;
        Ok([&call, rest].concat())
    }

    fn emit_header(&self, word: Word, out: &mut Emitted) -> Result<(), Error> {
        let width = self.access.bits;
        match width {
            Width::Bits32 => {
                out.snippet.extend(word.encode(width));
                out.snippet.push(PUSH_DWORD);
                self.emit_pool(out);
                self.emit_call(out)?;
            }
            Width::Bits64 => {
                self.emit_call(out)?;
                self.emit_pool(out);
                out.snippet.extend(word.encode(width));
            }
        }
        Ok(())
    }

    fn emit_pool(&self, out: &mut Emitted) {
        let inlined_site = self.null_checked_site.unwrap_or(self.inlined_site);
        out.relocations.push(Relocation::ConstantPool { offset: out.snippet.len(), inlined_site });
        out.snippet.extend(self.cp_address.to_le_bytes().iter().take(self.access.bits.bits() as usize / 8));
    }

    fn emit_call(&self, out: &mut Emitted) -> Result<(), Error> {
        let width = self.access.bits;
        let address = layout::advance(width, self.snippet_address, out.snippet.len());
        let call = match layout::call(width, address, self.helper_address) {
            Some(direct) if width == Width::Bits32 || !self.relocatable => direct,
            _ => {
                let trampoline = self.trampoline_address.ok_or(Error::NoTrampoline)?;
                layout::call(width, address, trampoline)
                    .ok_or(Error::OutOfReach { input: "trampoline_address", address: trampoline })?
            }
        };
        out.relocations.push(Relocation::Helper { offset: out.snippet.len() + 1 });
        out.snippet.extend(call);
        Ok(())
    }
}

impl Site<'_> {
    fn descriptor(&self) -> Result<u8, Error> {
        let length = self.instruction.len();
        match (u8::try_from(length), u8::try_from(self.data_offset)) {
            (Ok(length @ 0..16), Ok(offset @ 0..16)) => Ok(length * 16 + offset),
            (Ok(0..16), _) => Err(Error::DataOffset(self.data_offset)),
            _ => Err(Error::LongInstruction(length)),
        }
    }

    fn copy(&self, width: Width, form: Form) -> Result<Vec<u8>, Error> {
        let length = self.instruction.len();
        let wanted = layout::copy_length(width, form, Some(length)).unwrap_or(WINDOW);
        let from_code = wanted - usize::from(form == Form::Static);
        let mut copy: Vec<u8> =
            self.instruction.iter().chain(self.following).copied().take(from_code).collect();
        if copy.len() < from_code {
            return Err(Error::Following(copy.len()));
        }
        if form == Form::Static {
            // The copy runs while the class initialises, so a `ret` must follow the instruction.
            // A byte of the window that it displaces goes to the end.
            copy.push(RET);
            copy.swap(length, from_code);
        }
        Ok(copy)
    }
}
