//! The native half of the Python package. Questions come in as JSON and answers go out as JSON; the types that users
//! see are written in Python.

mod question;
mod waiting;

use pyo3::prelude::*;

#[pymodule]
mod _native {
    use crate::question::{Question, Setup, parse};
    use crate::waiting::wait_for;
    use pyo3::prelude::*;
    use theorycraft::{Control, Limits};

    #[pymodule_export]
    use crate::question::Chart;

    #[pymodule_export]
    const VERSION: &str = theorycraft::VERSION;

    #[pyclass(frozen)]
    struct Rules {
        rules: theorycraft::Rules,
        limits: Limits,
        threads: Option<usize>,
    }

    #[pymethods]
    impl Rules {
        #[new]
        fn new(py: Python<'_>, setup: &str) -> PyResult<Rules> {
            let setup: Setup = parse(setup)?;
            let (limits, threads) = (setup.limits(), setup.threads);
            let control = Control::new(limits);
            let rules = wait_for(py, &control, threads, None, |_| setup.loader().control(&control).load())?;
            Ok(Rules { rules, limits, threads })
        }

        fn ask(&self, py: Python<'_>, question: &str, spread: Option<Bound<'_, PyAny>>) -> PyResult<(String, Chart)> {
            let (question, control): (Question, Control) = (parse(question)?, Control::new(self.limits));
            wait_for(py, &control, self.threads, spread, |executor| question.ask(&self.rules, &control, executor))
        }

        fn calculators(&self, py: Python<'_>) -> PyResult<String> {
            let control = Control::new(self.limits);
            wait_for(py, &control, self.threads, None, |_| {
                let forms = self.rules.calculators().into_iter().map(|it| self.rules.calculator(&it.name, &control));
                Ok(crate::to_json(&forms.collect::<theorycraft::Result<Vec<_>>>()?))
            })
        }

        fn warnings(&self, py: Python<'_>) -> Vec<String> {
            py.detach(|| self.rules.warnings().into_iter().map(|warning| warning.text).collect())
        }
    }

    #[pyfunction]
    fn run_task(py: Python<'_>, question: &[u8], task: &[u8]) -> PyResult<Vec<u8>> {
        let control = Control::default();
        wait_for(py, &control, Some(1), None, |_| theorycraft::run_task(question, task, &control))
    }
}

fn to_json(value: &impl serde::Serialize) -> String {
    serde_json::to_string(value).expect("the keys of answers and errors are text or numbers")
}
