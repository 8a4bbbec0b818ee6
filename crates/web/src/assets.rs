//! The scripts and styles. A release build holds them, and a dev build reads them from the source tree.

#[derive(rust_embed::Embed)]
#[folder = "assets"]
struct Assets;

pub(crate) fn text(path: &str) -> Option<String> {
    String::from_utf8(Assets::get(path)?.data.into_owned()).ok()
}
