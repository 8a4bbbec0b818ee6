//! Writes standard input as gzip. Zopfli's is 4% smaller than that of `gzip -9`, and every visitor downloads the engine.

use std::io;
use std::num::NonZero;
use zopfli::{Format, Options};

fn main() -> io::Result<()> {
    // More iterations take longer, and save next to nothing.
    let options = Options { iteration_count: NonZero::<u64>::MIN.saturating_add(4), ..Options::default() };
    zopfli::compress(options, Format::Gzip, io::stdin().lock(), io::stdout().lock())
}
