//! The files that come with the workbench. A release build holds them, and a dev build reads them from the source tree.

macro_rules! folder {
    ($name:ident, $path:literal) => {
        pub(crate) mod $name {
            use std::collections::BTreeMap;

            /// Each file's text, by its path in the folder.
            #[cfg(not(debug_assertions))]
            pub fn texts() -> BTreeMap<String, String> {
                #[derive(rust_embed::Embed)]
                #[folder = $path]
                struct Files;

                let text = |name: &str| Some(String::from_utf8_lossy(&Files::get(name)?.data).into_owned());
                Files::iter().filter_map(|name| Some((name.to_string(), text(&name)?))).collect()
            }

            /// Each file's text, by its path in the folder.
            #[cfg(debug_assertions)]
            pub fn texts() -> BTreeMap<String, String> {
                use rust_embed::utils::{PathMatcher, get_files};

                get_files(format!("{}/{}", env!("CARGO_MANIFEST_DIR"), $path), PathMatcher::new(&[], &[]))
                    .filter_map(|file| Some((file.rel_path, std::fs::read_to_string(file.full_canonical_path).ok()?)))
                    .collect()
            }
        }
    };
}

folder!(site, "assets");
#[cfg(packaged)]
folder!(examples, "examples");
#[cfg(not(packaged))]
folder!(examples, "../../examples");
