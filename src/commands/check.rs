use crate::html;
use crate::options::Subject;
use crate::output::{Outcome, Status, complain};
use crate::watch::watch;
use theorycraft::report::Report;
use theorycraft::{Answer, Control, ErrorKind, Loader, Result, Rules};

#[derive(clap::Args)]
pub struct Check {
    #[command(flatten)]
    subject: Subject,
}

impl Check {
    pub fn run(self) -> Outcome {
        let control: Control = self.subject.common.control();
        let loaded: Result<Rules> = self.subject.load();
        let check: theorycraft::Check = match loaded.clone() {
            Ok(rules) => watch(&control, || rules.check(&control)),
            Err(error) if error.kind == ErrorKind::Cancelled => return Err(error),
            Err(error) => error.into(),
        };
        complain(&check.diagnostics);
        let status: Status = self.subject.common.output.show(&check)?;
        if let Some(path) = &self.subject.common.output.html {
            let mut report: Report = check.report();
            report.notes.extend(check.diagnostics.into_iter().map(|diagnostic| diagnostic.text));
            html::save(path, &loaded.or_else(|_| Loader::new().load())?, &report)?;
        }
        Ok(status)
    }
}
