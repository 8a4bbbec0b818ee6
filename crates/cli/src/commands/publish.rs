use crate::names::game_in_any_case;
use crate::output::print;
use crate::status::Status;
use crate::watch::watch;
use std::fs;
use std::path::{Path, PathBuf};
use theorycraft::{Control, Error, Loader, Result, Rules};
use theorycraft_web::{Edition, Engine};

/// A site links to the pages in this folder of its own, if it has one.
const MANUAL: &str = "manual";

#[derive(clap::Args)]
pub struct Publish {
    /// A bundled game, a rules file or a folder of them [default: the whole workbench]
    #[arg(value_name = "GAME|FILE")]
    rules: Option<String>,
    /// A page, such as guide.html, or a folder for a site
    #[arg(short, long, value_name = "PAGE|FOLDER", value_parser = output)]
    output: PathBuf,
}

fn is_page(path: &Path) -> bool {
    path.extension().is_some_and(|ending| ["html", "htm"].iter().any(|page| ending.eq_ignore_ascii_case(page)))
}

fn output(text: &str) -> std::result::Result<PathBuf, String> {
    let path = PathBuf::from(text);
    let is_folder = path.is_dir() || text.ends_with(std::path::is_separator) || path.extension().is_none();
    if is_page(&path) || (is_folder && !path.is_file()) {
        Ok(path)
    } else {
        Err("name a page, such as guide.html, or a folder, such as site/".into())
    }
}

impl Publish {
    pub fn run(self) -> Result<Status> {
        let (engine, control) = (Engine::find()?, Control::default());
        let loader = self.rules.as_deref().map(game_in_any_case).into_iter().fold(Loader::new(), Loader::rules);
        let (rules, portable) = watch(&control, || {
            let rules = loader.control(&control).load()?;
            rules.portable(&control).map(|portable| (rules, portable))
        })?;
        let edition = Edition { engine, subject: self.rules.is_some().then_some(portable) };
        let next = if is_page(&self.output) {
            rules.save(&self.output, edition.page())?;
            "Open it in a browser, or send it to anyone."
        } else {
            write_site(&edition, &rules, &self.output)?;
            "Any host of static files can serve it."
        };
        print(&format!("Wrote {}. {next}\n", self.output.display())).map(|()| Status::Success)
    }
}

fn write_site(edition: &Edition, rules: &Rules, folder: &Path) -> Result<()> {
    let refuse = |cause: &dyn std::fmt::Display| {
        Error::fault(format!("cannot write to `{}`: {cause}", folder.display()), Some("choose another folder".into()))
    };
    let pages = fs::read_dir(folder.join(MANUAL)).into_iter().flatten().flatten();
    let mut manual: Vec<_> = pages.map(|page| format!("{MANUAL}/{}", page.file_name().display())).collect();
    manual.sort();
    let files = edition.site(&manual);
    let is_there = |name: &str| folder.join(name).exists();
    if let Some((name, _)) = files.iter().find(|(name, _)| is_there(name)).filter(|_| !is_there(files[0].0)) {
        return Err(refuse(&format!("its `{name}` is not from an earlier `publish`, and would be lost")));
    }
    fs::create_dir_all(folder).map_err(|cause| refuse(&cause))?;
    files.iter().try_for_each(|(name, bytes)| rules.save(folder.join(name), bytes))
}
