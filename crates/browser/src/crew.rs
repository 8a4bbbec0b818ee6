//! Shares tasks with the other workers. The page hands them out, since workers have no memory in common.

use crate::host;
use serde_json::json;
use theorycraft::{Control, Executor, Result, run_task};

pub struct Crew;

impl Executor for Crew {
    fn run(
        &self,
        job: &[u8],
        tasks: Vec<Vec<u8>>,
        control: &Control,
        deliver: &mut dyn FnMut(usize, &[u8]) -> Result<()>,
    ) -> Result<()> {
        self.run_with_caller(job, tasks, control, &|task| run_task(job, task, control), deliver)
    }

    fn run_with_caller(
        &self,
        job: &[u8],
        tasks: Vec<Vec<u8>>,
        _: &Control,
        do_here: &dyn Fn(&[u8]) -> Result<Vec<u8>>,
        deliver: &mut dyn FnMut(usize, &[u8]) -> Result<()>,
    ) -> Result<()> {
        if let [task] = &tasks[..] {
            return deliver(0, &do_here(task)?);
        }
        let texts: Vec<_> = tasks.iter().map(|task| String::from_utf8_lossy(task)).collect();
        host::send(&json!({ "share": { "job": String::from_utf8_lossy(job), "tasks": texts } }).to_string());
        for _ in &tasks {
            // The page names each task once, with its result if another worker has found that.
            host::send(r#"{"next": true}"#);
            host::wait();
            let (index, result): (usize, Option<String>) =
                serde_json::from_slice(&host::receive()).expect("the page names a task");
            deliver(index, &result.map_or_else(|| do_here(&tasks[index]), |result| Ok(result.into()))?)?;
        }
        Ok(())
    }

    fn least_runs(&self) -> u64 {
        20_000
    }
}
