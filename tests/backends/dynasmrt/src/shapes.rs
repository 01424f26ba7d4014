//! A macro for each shape of operand list. Each gives `None` unless the operands have its shape.

macro_rules! emit {
    ($out:ident, $($text:tt)*) => {{
        dynasmrt::dynasm!($out; .arch x64; $($text)*);
        Some(())
    }};
}

#[rustfmt::skip]
macro_rules! bits {
    (BYTE) => { 8 }; (WORD) => { 16 }; (DWORD) => { 32 }; (QWORD) => { 64 }; (OWORD) => { 128 }; (YWORD) => { 256 };
}

/// The text before the address, the address, and the text after it.
macro_rules! at {
    ($out:ident, [$($before:tt)*] $address:ident [$($after:tt)*]) => {
        match $address {
            Based { base, disp } => emit!($out, $($before)* [Rq(base) + disp] $($after)*),
            Indexed { base, index, scale: 1, disp } => emit!($out, $($before)* [Rq(base) + Rq(index) * 1 + disp] $($after)*),
            Indexed { base, index, scale: 2, disp } => emit!($out, $($before)* [Rq(base) + Rq(index) * 2 + disp] $($after)*),
            Indexed { base, index, scale: 4, disp } => emit!($out, $($before)* [Rq(base) + Rq(index) * 4 + disp] $($after)*),
            Indexed { base, index, scale: 8, disp } => emit!($out, $($before)* [Rq(base) + Rq(index) * 8 + disp] $($after)*),
            Rip { disp } => emit!($out, $($before)* [rip + disp] $($after)*),
            Indexed { .. } => None,
        }
    };
}

macro_rules! bare {
    ($name:ident) => {
        |out, operands| if operands.is_empty() { emit!(out, $name) } else { None }
    };
}

macro_rules! rm {
    ($name:ident, $A:ident / $SIZE:ident) => {
        |out, operands| match *operands {
            [$A(a)] => emit!(out, $name $A(a)),
            [Memory(bits!($SIZE), address)] => at!(out, [$name $SIZE] address []),
            _ => None,
        }
    };
}

macro_rules! r_rm {
    ($name:ident, $A:ident, $B:ident / $SIZE:ident) => {
        |out, operands| match *operands {
            [$A(a), $B(b)] => emit!(out, $name $A(a), $B(b)),
            [$A(a), Memory(bits!($SIZE), address)] => at!(out, [$name $A(a), $SIZE] address []),
            _ => None,
        }
    };
}

macro_rules! rm_r {
    ($name:ident, $A:ident / $SIZE:ident, $B:ident) => {
        |out, operands| match *operands {
            [$A(a), $B(b)] => emit!(out, $name $A(a), $B(b)),
            [Memory(bits!($SIZE), address), $B(b)] => at!(out, [$name $SIZE] address [, $B(b)]),
            _ => None,
        }
    };
}

/// A value that the immediate's Rust type does not hold would not compile, and is unsupported.
macro_rules! rm_i {
    ($name:ident, $A:ident / $SIZE:ident, $IMMEDIATE:ident $integer:ty) => {
        |out, operands| {
            let [first, Immediate(value)] = *operands else { return None };
            let value = <$integer>::try_from(value).ok()?;
            match first {
                $A(a) => emit!(out, $name $A(a), $IMMEDIATE value),
                Memory(bits!($SIZE), address) => at!(out, [$name $SIZE] address [, $IMMEDIATE value]),
                _ => None,
            }
        }
    };
}

macro_rules! r_r_rm {
    ($name:ident, $A:ident / $SIZE:ident) => {
        |out, operands| match *operands {
            [$A(a), $A(b), $A(c)] => emit!(out, $name $A(a), $A(b), $A(c)),
            [$A(a), $A(b), Memory(bits!($SIZE), address)] => at!(out, [$name $A(a), $A(b), $SIZE] address []),
            _ => None,
        }
    };
}

/// A row for each of the mnemonics, all of one shape.
macro_rules! rows {
    ($shape:ident $arguments:tt: $($name:ident)*) => {
        &[$((stringify!($name), rows!(@one $shape $name $arguments))),*]
    };
    (@one $shape:ident $name:ident ()) => { $shape!($name) };
    (@one $shape:ident $name:ident ($($argument:tt)+)) => { $shape!($name, $($argument)+) };
}
