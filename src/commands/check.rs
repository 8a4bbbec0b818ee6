use crate::options::Subject;
use crate::output::{Outcome, complain};
use crate::watch::watch;
use theorycraft::Control;

#[derive(clap::Args)]
pub struct Check {
    #[command(flatten)]
    subject: Subject,
}

impl Check {
    pub fn run(self) -> Outcome {
        let control: Control = self.subject.common.control();
        let check: theorycraft::Check =
            self.subject.load().map_or_else(Into::into, |rules| watch(&control, || rules.check(&control)));
        complain(&check.diagnostics);
        self.subject.common.output.show(&check)
    }
}
