//! Any table file is read without a panic, and a number in plain form reads as itself.

#![no_main]

use theorycraft_syntax::sheet::{self, Column};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let columns: [Column; 2] = ["name", "hp"].map(|name| Column { name: name.into(), required: name == "name" });
    let Ok(sheet) = sheet::read("fuzz.csv", bytes, &columns) else { return };
    for plain in sheet.rows.iter().filter_map(|row| sheet.whole_number(1, &row.cells[1]).ok()) {
        assert_eq!(sheet::typed_number(&plain), Ok(plain));
    }
});
