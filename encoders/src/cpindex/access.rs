//! What the compiler knows about a site, and how that packs into a word.

use super::kind::named_enum;
use super::{Flag, Form, Kind, Word};

/// The processor's mode. In JSON, the number 32 or 64.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize, schemars::JsonSchema),
    serde(try_from = "u32", into = "u32"),
    schemars(extend("enum" = [32, 64]))
)]
pub enum Width {
    /// IA-32.
    Bits32,
    /// x86-64.
    Bits64,
}

impl Width {
    /// Both widths.
    pub const ALL: &[Self] = &[Self::Bits32, Self::Bits64];

    /// 32 or 64.
    pub const fn bits(self) -> u32 {
        match self {
            Self::Bits32 => 32,
            Self::Bits64 => 64,
        }
    }

    /// The highest address, which is also the mask that makes address arithmetic wrap.
    pub const fn max_address(self) -> u64 {
        u64::MAX >> (64 - self.bits())
    }
}

impl TryFrom<u32> for Width {
    type Error = Error;

    fn try_from(bits: u32) -> Result<Self, Error> {
        Self::ALL.iter().copied().find(|width| width.bits() == bits).ok_or(Error::Bits(bits))
    }
}

impl From<Width> for u32 {
    fn from(width: Width) -> Self {
        width.bits()
    }
}

named_enum! {
    /// The barrier after a store that may be volatile.
    Fence {
        LockOr = "lock_or",
        Mfence = "mfence",
    }
}

impl Fence {
    /// The barrier instruction: `lock or dword [rsp], 0`, or `mfence`.
    pub const fn barrier(self) -> &'static [u8] {
        match self {
            Self::LockOr => &[0xf0, 0x83, 0x0c, 0x24, 0x00],
            Self::Mfence => &[0x0f, 0xae, 0xf0],
        }
    }

    /// The no-operation of the same length, which replaces the barrier.
    pub const fn nop(self) -> &'static [u8] {
        match self {
            Self::LockOr => &[0x0f, 0x1f, 0x44, 0x00, 0x00],
            Self::Mfence => &[0x0f, 0x1f, 0x00],
        }
    }

    /// The barrier's alignment, which is also the size of the write that removes it.
    pub const fn alignment(self) -> usize {
        match self {
            Self::LockOr => 8,
            Self::Mfence => 4,
        }
    }

    /// The distance from a 64-bit static's site to its barrier.
    pub const fn static_offset(self, far: bool) -> usize {
        if far { 16 + self.alignment() } else { 16 }
    }
}

named_enum! {
    /// One of the two loads before the `lock cmpxchg8b` of a 32-bit long store.
    LongHalf {
        Low = "low",
        High = "high",
    }
}

/// Everything that decides a cpIndex word. An input that does not apply is ignored.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize, schemars::JsonSchema))]
pub struct Access {
    /// The processor's mode.
    pub bits: Width,
    /// What the site refers to.
    pub kind: Kind,
    /// The constant-pool index, or the table index of the two `*_entry` kinds.
    pub index: i64,
    /// The access is a store.
    #[cfg_attr(feature = "serde", serde(default, skip_serializing_if = "json::is_default"))]
    pub store: bool,
    /// The compiler assumed that the variable is volatile.
    #[cfg_attr(feature = "serde", serde(default, skip_serializing_if = "json::is_default"))]
    pub volatile: bool,
    /// XMM registers are live across the site.
    #[cfg_attr(feature = "serde", serde(default, skip_serializing_if = "json::is_default"))]
    pub live_xmm: bool,
    /// How many x87 registers are live across the site.
    #[cfg_attr(feature = "serde", serde(default, skip_serializing_if = "json::is_default"))]
    pub live_x87: i64,
    /// The value is a float or a double.
    #[cfg_attr(feature = "serde", serde(default, skip_serializing_if = "json::is_default"))]
    pub float_data: bool,
    /// The site is the `lea` before a 64-bit float store to a field.
    #[cfg_attr(feature = "serde", serde(default, skip_serializing_if = "json::is_default"))]
    pub float_store: bool,
    /// The site addresses the upper half of a long.
    #[cfg_attr(feature = "serde", serde(default, skip_serializing_if = "json::is_default"))]
    pub high_word: bool,
    /// The site is a `cmpxchg8b` without `lock`.
    #[cfg_attr(feature = "serde", serde(default, skip_serializing_if = "json::is_default"))]
    pub unlocked_cmpxchg8b: bool,
    /// The site is one of the loads before a `lock cmpxchg8b`.
    #[cfg_attr(feature = "serde", serde(default, skip_serializing_if = "json::is_default"))]
    pub long_half: Option<LongHalf>,
    /// The target has several processors.
    #[cfg_attr(feature = "serde", serde(default = "json::yes", skip_serializing_if = "json::is_yes"))]
    pub smp: bool,
    /// The glue may remove barriers that turn out to be needless.
    #[cfg_attr(feature = "serde", serde(default = "json::yes", skip_serializing_if = "json::is_yes"))]
    pub volatile_patching: bool,
    /// The kind of barrier.
    #[cfg_attr(
        feature = "serde",
        serde(default = "json::lock_or", skip_serializing_if = "json::is_lock_or")
    )]
    pub fence: Fence,
    /// The barrier's address minus the site's, for a 64-bit static.
    #[cfg_attr(feature = "serde", serde(default = "json::near", skip_serializing_if = "json::is_near"))]
    pub barrier_offset: i64,
}

/// Why an [`Access`] has no word. Each message begins with the input's name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the messages say it")]
pub enum Error {
    #[error("bits: {0} is neither 32 nor 64")]
    Bits(u32),
    #[error("index: {0} is outside 0..131071, so it would spill into the flag bits")]
    Index(i64),
    #[error("live_x87: {0} is outside 0..8")]
    LiveX87(i64),
    #[error("high_word: a {0} has no high word")]
    HighWord(Kind),
    #[error("barrier_offset: the word can place {fence} at 16 or {}, not at {offset}", fence.static_offset(true))]
    BarrierOffset { offset: i64, fence: Fence },
}

const NEAR_BARRIER: i64 = 16;

impl Access {
    /// A plain load, with every other input at its default.
    pub const fn new(bits: Width, kind: Kind, index: i64) -> Self {
        Self {
            bits,
            kind,
            index,
            store: false,
            volatile: false,
            live_xmm: false,
            live_x87: 0,
            float_data: false,
            float_store: false,
            high_word: false,
            unlocked_cmpxchg8b: false,
            long_half: None,
            smp: true,
            volatile_patching: true,
            fence: Fence::LockOr,
            barrier_offset: NEAR_BARRIER,
        }
    }

    /// Builds the word.
    pub fn pack(&self) -> Result<Word, Error> {
        let form = self.kind.form();
        let word = Word::new(self.index, self.saved_x87()?)
            .ok_or(Error::Index(self.index))?
            .with(Flag::CHECK_VOLATILITY, self.is_checked())
            .with(Flag::KEEP_SNIPPET, form == Form::Constant)
            .with(Flag::IS_STATIC, form == Form::Static);
        match self.bits {
            Width::Bits32 => self.add_32_bit_flags(word),
            Width::Bits64 => self.add_64_bit_flags(word),
        }
    }

    fn add_32_bit_flags(&self, word: Word) -> Result<Word, Error> {
        if self.high_word && !self.kind.form().is_variable() {
            return Err(Error::HighWord(self.kind));
        }
        let half = self.long_half.filter(|_| self.is_tracking());
        let word = word
            .with(Flag::LONG_HIGH, half == Some(LongHalf::High))
            .with(Flag::LONG_LOW, half == Some(LongHalf::Low))
            .with(Flag::CHECK_VOLATILITY, half.is_some())
            .with(Flag::LIVE_XMM, self.live_xmm)
            .with(Flag::HIGH_WORD, self.high_word);
        Ok(word.with(Flag::LONG_PUSH, i8::try_from(word.0).is_err()))
    }

    fn add_64_bit_flags(&self, word: Word) -> Result<Word, Error> {
        Ok(match self.kind.form() {
            Form::Field => word.with(Flag::FLOAT_STORE, self.is_checked() && self.float_store),
            _ => word.with(Flag::PATCH8, true).with(Flag::FAR_BARRIER, self.is_checked() && self.is_far()?),
        })
    }

    fn is_tracking(&self) -> bool {
        self.smp && self.volatile_patching
    }

    /// Whether the glue is to ask if the store is really volatile.
    fn is_checked(&self) -> bool {
        let may_need_barrier = self.store && self.volatile && !self.unlocked_cmpxchg8b;
        self.is_tracking() && may_need_barrier && self.kind.form().is_variable()
    }

    fn is_far(&self) -> Result<bool, Error> {
        [false, true]
            .into_iter()
            .find(|&far| usize::try_from(self.barrier_offset) == Ok(self.fence.static_offset(far)))
            .ok_or(Error::BarrierOffset { offset: self.barrier_offset, fence: self.fence })
    }

    fn saved_x87(&self) -> Result<u8, Error> {
        match u8::try_from(self.live_x87) {
            // The count includes the register that the load has yet to push.
            Ok(8) if self.float_data && !self.store => Ok(7),
            Ok(count @ 0..=8) => Ok(count),
            _ => Err(Error::LiveX87(self.live_x87)),
        }
    }
}

/// The defaults of the JSON form, which leaves out a member that has its default.
#[cfg(feature = "serde")]
mod json {
    use super::{Fence, NEAR_BARRIER};

    macro_rules! default {
        ($value:ident, $test:ident: $type:ty = $default:expr) => {
            pub fn $value() -> $type {
                $default
            }

            pub fn $test(value: &$type) -> bool {
                *value == $value()
            }
        };
    }

    default!(yes, is_yes: bool = true);
    default!(lock_or, is_lock_or: Fence = Fence::LockOr);
    default!(near, is_near: i64 = NEAR_BARRIER);

    pub fn is_default<T: Default + PartialEq>(value: &T) -> bool {
        *value == T::default()
    }
}
