//! Every way to run a program against the interpreter on the program as written.

mod generate;
mod random;
mod runs;
