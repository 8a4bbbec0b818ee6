//! The workbench as one page that needs no server, with the library inside it or beside it as WebAssembly.

use crate::assets;
use crate::page::{hash, inert};
use base64::prelude::{BASE64_STANDARD, Engine as _};
use flate2::{Compression, read::GzEncoder};
use serde_json::{Value as Json, json};
use std::collections::BTreeMap;
use std::io::Read;
use std::path::PathBuf;
use theorycraft::{Error, Portable, Result, VERSION};

const ENGINE_FILES: [&str; 2] = ["engine.bin", "engine-rest.bin"];
/// The engine's file begins with this, and then the length of its first part.
const SIGNATURE: &[u8] = b"TCE1";
const MANUAL: &str = "manual/index.html";
const ASSET_PREFIX: &str = "\"/assets/";

/// The library as WebAssembly, in two compressed parts. `scripts/engine` builds it.
pub struct Engine([Vec<u8>; 2]);

/// What is published: the whole workbench, or one set of rules.
pub struct Edition {
    /// The library that the pages run.
    pub engine: Engine,
    /// The rules that the pages open with.
    pub subject: Option<Portable>,
}

impl Engine {
    /// Reads the engine that lies beside this program, or the file that `THEORYCRAFT_ENGINE` names.
    pub fn find() -> Result<Engine> {
        let folder = std::env::current_exe().ok().and_then(|program| Some(program.parent()?.to_owned()));
        let folder = folder.unwrap_or_default();
        let usual = || folder.join(format!("theorycraft-{VERSION}.engine"));
        let bytes = std::fs::read(std::env::var_os("THEORYCRAFT_ENGINE").map_or_else(usual, PathBuf::from));
        bytes.ok().and_then(|bytes| Engine::from_bytes(&bytes)).ok_or_else(|| {
            let hint =
                format!("to add it, run this in Theorycraft's source folder: `scripts/engine '{}'`", folder.display());
            Error::fault("publishing needs the WebAssembly engine, which this program does not have", Some(hint))
        })
    }

    fn from_bytes(bytes: &[u8]) -> Option<Engine> {
        let length = u32::from_le_bytes(*bytes.strip_prefix(SIGNATURE)?.first_chunk()?);
        bytes.split_at_checked(length as usize).map(|(first, rest)| Engine([first.into(), rest.into()]))
    }

    /// A page and the engine, from which the workbench's own button makes a published file.
    #[cfg(feature = "server")]
    pub(crate) fn blank_edition(&self) -> Json {
        json!({ "page": document(&Json::Null), "engine": self.as_text() })
    }

    /// Writes four bytes as five digits, as `base85.js` does. Base64 would make a published file a sixteenth larger.
    fn as_text(&self) -> Json {
        let digits: Vec<char> = ('#'..='y').filter(|digit| !"<\\".contains(*digit)).collect();
        let word = |bytes: &[u8]| bytes.iter().rev().fold(0, |word, &byte| word << 8 | u32::from(byte));
        let places = |word: u32| [4, 3, 2, 1, 0].map(|place| digits[(word / 85u32.pow(place) % 85) as usize]);
        let bytes = self.0.concat();
        json!({ "length": bytes.len(), "digits": bytes.chunks(4).map(word).flat_map(places).collect::<String>() })
    }
}

impl Edition {
    /// One file that holds everything.
    pub fn page(&self) -> String {
        document(&json!({ "engine": self.engine.as_text(), "subject": self.subject }))
    }

    /// The files of a static site. `manual` lists the paths of the manual's files, if the site is to have them.
    pub fn site(&self, manual: &[String]) -> Vec<(&'static str, Vec<u8>)> {
        // The query keeps a browser from running a stored engine with a newer page.
        let hashes = self.engine.0.each_ref().map(|part| hash(part));
        let paths = [0, 1].map(|part| format!("{}?{}", ENGINE_FILES[part], hashes[part].replace(['+', '/', '='], "")));
        let engine = [0, 1].map(|part| json!({ "path": paths[part], "integrity": format!("sha256-{}", hashes[part]) }));
        let has_manual = manual.iter().any(|path| path == MANUAL);
        let edition = json!({ "engine": engine, "subject": self.subject, "manual": has_manual.then_some(MANUAL), "offline": "offline.js" });
        let page = document(&edition);
        let kept: Vec<_> = ["./"].into_iter().chain(paths.iter().chain(manual).map(String::as_str)).collect();
        let stock = json!({ "version": hash(page.as_bytes()), "paths": kept });
        let offline =
            assets::site::texts()["site/offline.js"].replace(r#"{ version: "", paths: [""] }"#, &stock.to_string());
        let parts = ENGINE_FILES.into_iter().zip(self.engine.0.clone());
        parts.chain([("offline.js", offline.into()), ("index.html", page.into())]).collect()
    }
}

/// Turns the server's own page into one that holds its styles and scripts.
fn document(edition: &Json) -> String {
    // A browser turns each CRLF into LF before it checks a hash.
    let files: BTreeMap<_, _> =
        assets::site::texts().into_iter().map(|(path, text)| (path, text.replace("\r\n", "\n"))).collect();
    let (mut style, mut lines) = (String::new(), Vec::new());
    for line in files["index.html"].lines() {
        match line.split_once(ASSET_PREFIX).and_then(|(before, rest)| Some((before, rest.split_once('"')?))) {
            Some((_, (path, _))) if path.ends_with(".css") => style += &files[path],
            Some((_, (path, _))) if path.ends_with(".js") => {}
            Some((before, (path, after))) => {
                let image = BASE64_STANDARD.encode(&files[path]);
                lines.push(format!("{before}\"data:image/svg+xml;base64,{image}\"{after}"));
            }
            None => lines.push(line.to_owned()),
        }
    }
    let start = &files["site/start.js"];
    let policy = format!(
        "default-src 'none'; script-src 'sha256-{}' blob: 'wasm-unsafe-eval'; worker-src 'self' blob:; \
         style-src 'sha256-{}'; img-src data:; connect-src 'self'; base-uri 'none'; form-action 'none'",
        hash(start.as_bytes()),
        hash(style.as_bytes()),
    );
    let scripts: BTreeMap<_, _> = files.iter().filter(|(path, _)| path.ends_with(".js")).collect();
    let program = packed(&json!({ "scripts": scripts, "blankPage": crate::page::blank(), "version": VERSION }));
    let page = lines.join("\n");
    let (head, body) = page.split_once("</head>").expect("the page has a head");
    let (body, end) = body.split_once("</body>").expect("the page has a body");
    format!(
        r#"{head}<meta http-equiv="Content-Security-Policy" content="{policy}">
<style>{style}</style>
</head>{body}<script type="application/json" id="edition">{}</script>
<script type="text/plain" id="program">{program}</script>
<script type="module">{start}</script>
</body>{end}
"#,
        inert(edition)
    )
}

/// Compresses by gzip, and writes the bytes in Base64. Not every host compresses the pages that it serves.
fn packed(program: &Json) -> String {
    let mut bytes = Vec::new();
    GzEncoder::new(program.to_string().as_bytes(), Compression::best())
        .read_to_end(&mut bytes)
        .expect("memory can be read");
    BASE64_STANDARD.encode(bytes)
}
