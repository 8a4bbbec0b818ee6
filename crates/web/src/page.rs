//! A report as one page that needs nothing else. It is drawn by the workbench's own scripts.

use crate::assets;
use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::json;
use sha2::{Digest, Sha256};
use std::collections::BTreeMap;
use theorycraft::VERSION;
use theorycraft::report::Report;

const STYLES: [&str; 3] = ["report/theme.css", "report/table.css", "report/report.css"];
/// Each comes after those that it imports.
const MODULES: [&str; 10] =
    ["dom", "bars", "table", "plot", "histogram", "curve", "working", "report", "compare", "standalone"];

/// A whole HTML document: the report under `title`, and what gives the same answer again.
/// That is a `command` or a link, and the names and texts of the `files` that it reads.
pub fn page(report: &Report, title: &str, command: &str, files: &[(String, String)]) -> String {
    let data = json!({ "report": report, "title": title, "command": command, "files": files, "version": VERSION });
    document(&assets::site::texts(), &data, title)
}

/// A page whose data is `null`, for the workbench to fill with the answer that it has on screen.
pub(crate) fn blank() -> String {
    document(&assets::site::texts(), &serde_json::Value::Null, "Theorycraft")
}

/// The report as one element for another page, such as a notebook. It is a frame, so styles cannot leak either way.
pub fn embed(report: &Report) -> String {
    let document: String = document(&assets::site::texts(), &json!({ "report": report }), "Report");
    let source = html_escape::encode_double_quoted_attribute(&document);
    format!(r#"<iframe title="Theorycraft report" style="width:100%;height:30em;border:0" srcdoc="{source}"></iframe>"#)
}

fn document(files: &BTreeMap<String, String>, data: &serde_json::Value, title: &str) -> String {
    // A browser turns each CRLF into LF before it checks a hash.
    let style = STYLES.map(|path| files[path].as_str()).concat().replace("\r\n", "\n");
    let script = script(files);
    let [style_hash, script_hash] = [&style, &script].map(|text| hash(text.as_bytes()));
    let data = inert(data);
    let title = html_escape::encode_text(title);
    format!(
        r#"<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'sha256-{style_hash}'; script-src 'sha256-{script_hash}'">
<title>{title}</title>
<style>{style}</style>
</head>
<body>
<noscript>This report draws itself with the script inside it. Allow scripts to see it.</noscript>
<script type="application/json" id="data">{data}</script>
<script type="module">{script}</script>
</body>
</html>
"#
    )
}

/// Writes JSON for a `<script>`. Without a `<`, no text in the data can end that element.
pub(crate) fn inert(data: &serde_json::Value) -> String {
    data.to_string().replace('<', "\\u003c")
}

/// Gives the digest by which a page's security policy allows a script or a style.
pub(crate) fn hash(bytes: &[u8]) -> String {
    BASE64_STANDARD.encode(Sha256::digest(bytes))
}

/// The modules as one. They import on single lines, and share no private name.
fn script(files: &BTreeMap<String, String>) -> String {
    let all: String = MODULES.map(|name| files[&format!("report/{name}.js")].as_str()).concat();
    all.lines().filter(|line| !line.starts_with("import ")).collect::<Vec<&str>>().join("\n")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_checkout_with_crlf_writes_the_same_page() {
        let page_with = |line_end| {
            let convert = |(name, text): (String, String)| (name, text.lines().flat_map(|it| [it, line_end]).collect());
            document(&assets::site::texts().into_iter().map(convert).collect(), &json!({}), "Title")
        };
        assert!(page_with("\r\n") == page_with("\n"));
    }
}
