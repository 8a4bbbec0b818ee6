use crate::options::Subject;
use crate::output::Outcome;
use theorycraft::Rules;

#[derive(clap::Args)]
pub struct Audit {
    #[command(flatten)]
    subject: Subject,
}

impl Audit {
    pub fn run(self) -> Outcome {
        let rules: Rules = self.subject.load()?;
        self.subject.common.answer(&rules, |control| rules.audit(control))
    }
}
