//! Any text is parsed, and its diagnostics are rendered, without a panic.

#![no_main]

use theorycraft_syntax::{Diagnostic, FileId, MAX_ERRORS, Sources, parse_expression, parse_file, parse_strategy_lines};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let mut sources = Sources::default();
    let file: FileId = sources.add("fuzz.rules", text);
    let reports: [Vec<Diagnostic>; 3] =
        [parse_file(file, text).1, parse_expression(file, text).1, parse_strategy_lines(file, text).1];
    for diagnostics in reports {
        assert!(diagnostics.iter().filter(|diagnostic| diagnostic.is_error()).count() <= MAX_ERRORS);
        for span in diagnostics.iter().filter_map(|diagnostic| diagnostic.span) {
            assert!(text.get(span.start as usize..span.end as usize).is_some());
        }
        for diagnostic in diagnostics.iter().take(2) {
            sources.render(diagnostic, false);
        }
    }
});
