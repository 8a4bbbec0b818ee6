mod census;
mod games;
mod loops;
mod naive;
mod questions;
mod solve;
mod support;
