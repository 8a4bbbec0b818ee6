//! Stands in for the compiler until it is linked.
#![allow(unused)]
use std::sync::Arc;
use theorycraft_compiler::*;
use theorycraft_ir::{Control, Diagnostic, Oracle};
use theorycraft_syntax::Sources;
pub struct Rules(Sources);
impl Rules {
    pub fn new(files: Arc<dyn Files>, oracle: Arc<dyn Oracle>) -> Rules {
        unimplemented!()
    }
    pub fn load(&mut self, _: &Setup, _: &Control) -> Result<(), Errors> {
        unimplemented!()
    }
    pub fn sources(&self) -> &Sources {
        &self.0
    }
    pub fn warnings(&self) -> Vec<Diagnostic> {
        unimplemented!()
    }
    pub fn check(&mut self, _: &Control) -> Vec<Diagnostic> {
        unimplemented!()
    }
    pub fn compile(&mut self, _: &Request, _: &Control) -> Result<Compiled, Errors> {
        unimplemented!()
    }
    pub fn claims(&mut self, _: &Control) -> Result<Vec<Claim>, Errors> {
        unimplemented!()
    }
    pub fn outline(&mut self, _: &Control) -> Result<Outline, Errors> {
        unimplemented!()
    }
    pub fn calculators(&mut self) -> Vec<Entry> {
        unimplemented!()
    }
    pub fn inputs(&mut self, _: &str, _: &Control) -> Result<Vec<Input>, Errors> {
        unimplemented!()
    }
    pub fn calculate(&mut self, _: &str, _: &[(String, String)], _: &Control) -> Result<Calculation, Errors> {
        unimplemented!()
    }
}
