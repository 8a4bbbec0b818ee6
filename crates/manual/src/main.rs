//! Writes the README and the pages of `docs` as HTML, all into the one folder that its argument names.

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd, html};
use std::path::{Path, PathBuf};
use std::{fs, io};

const ROOT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../..");
const STYLE: &str = concat!(include_str!("../../web/assets/report/theme.css"), include_str!("manual.css"));

fn main() -> io::Result<()> {
    let folder = PathBuf::from(std::env::args_os().nth(1).ok_or_else(|| io::Error::other("name a folder"))?);
    let root = Path::new(ROOT).canonicalize()?;
    let sources = [vec![root.join("README.md")], files_in(&root.join("docs"))?].concat();
    fs::create_dir_all(&folder)?;
    fs::write(folder.join("manual.css"), STYLE)?;
    for source in &sources {
        let target = folder.join(published_name(source));
        if source.extension().is_some_and(|ending| ending == "md") {
            fs::write(target, page(&fs::read_to_string(source)?, source, &sources))?;
        } else {
            fs::copy(source, target)?;
        }
    }
    Ok(())
}

fn files_in(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    for entry in fs::read_dir(folder)? {
        let path = entry?.path();
        files.extend(if path.is_dir() { files_in(&path)? } else { vec![path] });
    }
    Ok(files)
}

fn published_name(source: &Path) -> String {
    source.file_name().unwrap_or_default().to_string_lossy().replace("README.md", "index.md").replace(".md", ".html")
}

/// Gives nothing for a file of the source that the site does not have.
fn address(link: &str, from: &Path, sources: &[PathBuf]) -> Option<String> {
    let (file, fragment) = link.split_at(link.find('#').unwrap_or(link.len()));
    if file.is_empty() || file.contains("://") {
        return Some(link.into());
    }
    let target = from.with_file_name(file).canonicalize().ok().filter(|target| sources.contains(target))?;
    Some(published_name(&target) + fragment)
}

/// `events` start inside a heading.
fn heading_text(events: &[Event<'_>]) -> String {
    let inside = events.iter().take_while(|event| !matches!(event, Event::End(TagEnd::Heading(_))));
    inside.map(|event| if let Event::Text(text) | Event::Code(text) = event { text } else { "" }).collect()
}

/// The manual's links name a heading as GitHub does.
fn anchor(heading: &str) -> String {
    heading.to_lowercase().replace(' ', "-").replace(|sign: char| !sign.is_alphanumeric() && !"-_".contains(sign), "")
}

fn page(markdown: &str, source: &Path, sources: &[PathBuf]) -> String {
    let events: Vec<_> = Parser::new_ext(markdown, Options::ENABLE_TABLES).collect();
    let (mut kept, mut title, mut is_link_dropped) = (Vec::new(), None, false);
    for (index, mut event) in events.iter().cloned().enumerate() {
        match &mut event {
            Event::Start(Tag::Heading { id, .. }) => {
                let text = heading_text(&events[index..]);
                *id = Some(anchor(&text).into());
                title.get_or_insert(text);
            }
            Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }) => {
                let Some(address) = address(dest_url, source, sources) else {
                    is_link_dropped = true;
                    continue;
                };
                *dest_url = address.into();
            }
            Event::End(TagEnd::Link | TagEnd::Image) if std::mem::take(&mut is_link_dropped) => continue,
            _ => {}
        }
        kept.push(event);
    }
    let (mut head, mut body) = (String::new(), String::new());
    html::push_html(&mut head, title.into_iter().map(|title| Event::Text(title.into())));
    html::push_html(&mut body, kept.into_iter());
    format!(
        r#"<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{head}</title>
<link rel="icon" href="data:,">
<link rel="stylesheet" href="manual.css">
</head>
<body>
<nav><a href="../index.html">Workbench</a><a href="index.html#the-manual">Contents</a></nav>
<main>
{body}</main>
</body>
</html>
"#
    )
}
