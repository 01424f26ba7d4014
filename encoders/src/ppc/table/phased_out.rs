//! The opcode that read the time base before `mfspr` did. Processors still run it, so it decodes,
//! but no text gives it.

rows! {
    "spr":
    "mftb"  x(31, 371)  (RT, TBR)  []  {31}  Power8;
}
