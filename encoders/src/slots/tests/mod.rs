mod assembler;
mod limits;
mod maps;
mod paths;
mod programs;
mod subroutines;
mod verification;
