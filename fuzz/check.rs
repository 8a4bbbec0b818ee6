//! Any rules are checked and lowered without a panic: their claims, their calculators and `main()`.

#![no_main]

mod mutate;

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use theorycraft_compiler::{Files, Request, Rules, Setup};
use theorycraft_ir::{Control, Diagnostic, Limits, NoQuestions};

const TABLE: &str = "name,level,hp,rate,fire\nImp,1,8,60%,\nOgre,5,1200,0.5,Weak\n";

/// Every rules file is this text, and every other file is [`TABLE`].
struct Memory(String);

impl Files for Memory {
    fn bundled(&self, _: &str) -> Option<PathBuf> {
        None
    }

    fn bundled_names(&self) -> Vec<String> {
        Vec::new()
    }

    fn canonical(&self, path: &Path) -> io::Result<PathBuf> {
        path.file_name().map(PathBuf::from).ok_or(io::ErrorKind::NotFound.into())
    }

    fn rules_in(&self, _: &Path) -> io::Result<Option<Vec<PathBuf>>> {
        Ok(None)
    }

    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        Ok(if path.extension().is_some_and(|extension| extension == "rules") { &self.0 } else { TABLE }.into())
    }
}

fn faults(rules: &mut Rules) -> Vec<Diagnostic> {
    let control = Control::new(Limits { max_steps: 2_000, ..Limits::default() });
    if let Err(errors) = rules.load(&Setup { rules: vec!["fuzz.rules".into()], ..Setup::default() }, &control) {
        assert!(errors.list.iter().any(Diagnostic::is_error), "a failure must say what is wrong");
        return errors.list;
    }
    let mut faults = [rules.check(&control).err().unwrap_or_default().list, rules.warnings().list].concat();
    faults.extend(rules.claims(&control).err().unwrap_or_default().list);
    faults.extend(rules.outline(&control).err().unwrap_or_default().list);
    for calculator in rules.calculators() {
        faults.extend(rules.inputs(&calculator.name, &control).err().unwrap_or_default().list);
        faults.extend(rules.calculate(&calculator.name, &[], None, &mut |_, fields| Ok(vec![Some(0.5); fields.len()]), &control).err().unwrap_or_default().list);
    }
    for (strategy, open_choices) in [(None, true), (Some("plan".into()), false)] {
        let request =
            Request { expression: "main()".into(), strategy, open_choices, keep_log: true, ..Request::default() };
        faults.extend(rules.compile(&request, &control).err().unwrap_or_default().list);
    }
    faults
}

libfuzzer_sys::fuzz_target!(|text: &str| {
    let mut rules = Rules::new(Arc::new(Memory(text.into())), Arc::new(NoQuestions));
    for fault in faults(&mut rules).iter().take(2) {
        rules.sources().render(fault, false);
    }
});

libfuzzer_sys::fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, seed: u32| {
    let text: Option<&str> = str::from_utf8(&data[..size]).ok().filter(|_| seed % 8 != 0);
    match text.and_then(|text| mutate::replace_operand(text, seed)).filter(|new| new.len() <= max_size) {
        Some(new) => {
            data[..new.len()].copy_from_slice(new.as_bytes());
            new.len()
        }
        None => libfuzzer_sys::fuzzer_mutate(data, size, max_size),
    }
});
