//! Table files as people save them.

use theorycraft_syntax::sheet::{self, Column, Sheet, typed_number, typed_whole_number};

pub fn read(bytes: &[u8]) -> Result<Sheet, String> {
    let columns = [("name", true), ("max_hp", true), ("rate", false)];
    let columns = columns.map(|(name, required)| Column { name: name.into(), required });
    sheet::read("m.csv", bytes, &columns).map_err(|error| format!("{} / {}", error.message, error.hints.join(" ")))
}

/// Each row as `name hp rate`, with the hit points read as an `Int` and the rate as a `Num`.
pub fn values(bytes: &[u8]) -> Result<String, String> {
    let sheet = read(bytes)?;
    let row = |cells: &[String]| -> Result<String, String> {
        let rate = if cells[2].is_empty() { "-".into() } else { sheet.number(2, &cells[2])? };
        Ok(format!("{} {} {rate}", cells[0], sheet.whole_number(1, &cells[1])?))
    };
    Ok(sheet.rows.iter().map(|entry| row(&entry.cells)).collect::<Result<Vec<_>, _>>()?.join("; "))
}

#[test]
fn every_way_of_saving_gives_the_same_rows() {
    for text in [
        "name,max_hp,rate\nRed Snail,1200,1.125\nImp,8,-0.5\n",
        "\u{feff}name,max_hp,rate\r\nRed\u{a0}Snail,\"1,200\",1.125\r\nImp\u{200b},8,−.5",
        "name,max_hp,rate\rRed Snail,1 200,1125e-3\rImp,+8,–0.5\r",
        "Rate;NAME;Max. HP;notes, if any\n1,125;Red Snail;1.200;\"a\nb\"\n-0,5;Imp;8;\n",
        "sep=;\nname;max_hp;rate\nRed Snail;1'200;1.125\nImp;8;-0.5\n",
        "Monsters, by name\n\n;;\nname;max_hp;rate\n\nRed Snail;1200;1,125\n;;\nImp;8;-0,5\n",
        "Name\n\tname\tMax HP\trate\n\tRed Snail\t1,200\t1.125\n\tImp\t8\t-0.5\n",
        "name , max_hp , rate\n \"Red Snail\" , 1200 , 1.125\n# small ones\nname,max_hp,rate\n\"Imp\" , 8 , -0.5\n",
        "name,max_hp,rate\nRed Snail,1200,1.125,\nImp,8,-0.5,\n",
        "name,max_hp,max hp %,rate\nRed Snail,1200,1,\"1,125\"\nImp,8,1,\"-0,5\"\n",
        "```csv\nname,max_hp,rate\nRed Snail,１２００,１．１２５\nImp,8,-0.5\n```\n",
        "name,max_hp,rate\nRed Snail,1200,1.125\nImp,8,-0.5\nTotal:,1208,\n",
        "| name | max_hp | rate |\n|---|---|---|\n| Red Snail | 1200 | 1.125 |\n| Imp | 8 | -0.5 |\n",
    ] {
        assert_eq!(values(text.as_bytes()).as_deref(), Ok("Red Snail 1200 1.125; Imp 8 -0.5"), "{text}");
    }
}

#[test]
fn a_mark_is_settled_by_the_column_then_the_file() {
    for (text, rows) in [
        ("name,max_hp,rate\na,1,1.200", "a 1 1.200"),
        ("name,max_hp,rate\na,\"1,200\",1", "a 1200 1"),
        ("name;max_hp;rate\na;1.200;1", "a 1200 1"),
        ("name;max_hp;rate;other\na;1;1,200;0,5", "a 1 1.200"),
        ("name;max_hp;rate;other\na;1;1,200;0.5", "a 1 1200"),
        ("name;max_hp;rate;other\na;1;1.200;0.5\nb;1;1.000.000;0.5", "a 1 1200; b 1 1000000"),
    ] {
        assert_eq!(values(text.as_bytes()).as_deref(), Ok(rows), "{text}");
    }
}

#[test]
fn what_could_be_misread_is_refused() {
    for (text, words) in [
        ("name,max_hp,rate\na,1,\"1,200\"", "write `1200` or `1.2`"),
        ("name;max_hp;rate\na;1;1.125", "write `1125` or `1.1250`"),
        ("name;max_hp;rate\na;1;1,200\nb;1;0,5\nc;1;0.5", "ambiguous"),
        ("name;max_hp;rate;notes\na;1;1,200;1,2\nb;1;1;none", "ambiguous"),
        ("name,max_hp\na,\"2,000\"\nb,\"5,000\"", "ambiguous"),
        ("name,max_hp\na,40\nb,80.000", "write `80000` or `80`"),
        ("name,max_hp,rate\n\na,1,200,5", "m.csv: line 3 has 4 cells, but the header has 3"),
        ("name,max_hp,rate\na,1,200,\nb,8,", "line 2 has 4 cells"),
        ("name,max_hp,Max HP\na,1,2", "columns 2 and 3 are both headed `max_hp`"),
        ("name;max_hp\n\"a;1\nb;2\n", "line 2, column 1: a quote is never closed"),
        ("max_hp,name\n1,\"a\n2,\"b\"\n", "line 2, column 2: a quote is never closed"),
        (
            "name,max_hp\r\n\"a\r\nb\",1\r\n\r\nc,#DIV/0!",
            "line 5, column `max_hp`: the cell holds the spreadsheet error",
        ),
        ("name;max_hpp\na;1", "no column `max_hp` / the nearest is `max_hpp`"),
        ("a,1\nb,2", "one row must name the columns"),
        ("name,max_hp\na,1/2/2024", "date"),
        ("\n,,\n", "empty"),
        ("PK\u{3}\u{4}", "not an xlsx, xls or ods workbook"),
    ] {
        let error = values(text.as_bytes()).unwrap_err();
        assert!(error.contains(words), "{text} gave {error}");
    }
}

#[test]
fn a_missing_optional_column_is_empty_and_a_near_miss_is_pointed_out() {
    let sheet = read(b"Title\nname,max_hp,rtae\n\na\n").unwrap();
    assert_eq!(sheet.present, [true, true, false]);
    assert_eq!((sheet.rows[0].line, &sheet.rows[0].cells[..]), (4, &["a", "", ""].map(String::from)[..]));
    assert_eq!(sheet.warnings[0].message, "m.csv: line 2: the column `rtae` is ignored");
}

#[test]
fn a_total_is_left_out_only_if_it_adds_up() {
    let sheet = read(b"name,max_hp\nHalf,2\nMost,5\nTotal,7").unwrap();
    assert_eq!((sheet.rows.len(), &*sheet.warnings[0].message), (2, "m.csv: line 4: the total is ignored"));
    assert_eq!(read(b"name,max_hp\nHalf,2\nMost,5\nTotal,99").unwrap().rows.len(), 3);
}

#[test]
fn a_summary_or_a_note_is_left_out_if_it_is_sure_and_always_pointed_out() {
    for (footer, kept, warnings) in [
        ("Average,4,0.23", 0, &["line 5: the average is ignored"][..]),
        ("Mean:,,0.2", 0, &["line 5: the average is ignored"]),
        ("Average,4,0.3", 1, &["line 5: `Average` is read as a row of the table, but looks like a summary"]),
        ("Total,99,", 1, &["line 5: `Total` is read as a row"]),
        ("Median,3,0.2", 1, &["line 5: `Median` is read as a row"]),
        (
            "Total,12,0.7\nAverage,4,\nMax,7,",
            1,
            &["line 5: the total is", "line 6: the average is", "line 7: `Max` is read"],
        ),
        ("\nSource: the wiki,,\nNote: old", 0, &["line 6: the note is ignored", "line 7: the note is ignored"]),
        ("Total,12,\nSource: the wiki", 0, &["line 6: the note is ignored", "line 5: the total is ignored"]),
        ("Note: Fire,5,", 1, &["line 5: `Note: Fire` is read as a row of the table, but looks like a note"]),
        ("\nFrom the wiki", 1, &["line 6: `From the wiki` is read as a row"]),
        ("Max,7,0.4", 1, &[]),
        ("Average,4,\nd,1,", 2, &[]),
    ] {
        let sheet = read(format!("name,max_hp,rate\na,2,0.1\nb,3,0.2\nc,7,0.4\n{footer}").as_bytes()).unwrap();
        assert_eq!((sheet.rows.len(), sheet.warnings.len()), (3 + kept, warnings.len()), "{footer}");
        for (found, words) in sheet.warnings.iter().zip(warnings) {
            assert!(found.message.contains(words), "{footer} gave {}", found.message);
        }
    }
    // The middle of a scale is often the mean of its ends.
    assert_eq!(values(b"name,max_hp\nLow,1\nHigh,3\nAverage,2").as_deref(), Ok("Low 1 -; High 3 -; Average 2 -"));
}

#[test]
fn a_plain_number_among_percentages_is_pointed_out() {
    let slip = |rates: [&str; 2]| {
        let sheet = read(format!("name;max_hp;rate\na;1;{}\nb;1;{}", rates[0], rates[1]).as_bytes()).unwrap();
        sheet.mixed_percentages(2, "rate").map(|warning| warning.message)
    };
    assert_eq!(slip(["25%", "35"]).unwrap(), "line 3, column `rate`: `35` has no `%`, but line 2 has one");
    assert_eq!(slip(["1,5", "25 %"]).unwrap(), "line 2, column `rate`: `1,5` has no `%`, but line 3 has one");
    for rates in [["25%", "0.35"], ["25%", "0"], ["25%", "2/3"], ["25%", "135%"], ["25", "35"], ["25%", ""]] {
        assert_eq!(slip(rates), None, "{rates:?}");
    }
}

#[test]
fn an_error_value_is_refused_even_as_a_name() {
    for value in ["#CALC!", "#FIELD!", "#BLOCKED!", "#CONNECT!", "#BUSY!", "#PYTHON!", "#GETTING_DATA", "Err:502"] {
        let error = values(format!("name,max_hp\n{value},1").as_bytes()).unwrap_err();
        assert!(error.contains(&format!("spreadsheet error `{value}`")), "{error}");
    }
    assert_eq!(values(b"name,max_hp\n#1 FAN!,1").as_deref(), Ok("#1 FAN! 1 -"));
}

#[test]
fn the_code_pages_of_windows_are_read() {
    for (bytes, rows) in [
        (&b"name,max_hp,notes\r\nImp,8,the player\x92s first\r\n"[..], "Imp 8 -"),
        (b"name;max_hp\r\nCr\xe8me Ogre;1\xa0200\r\nK\xf6nig;8\r\n", "Crème Ogre 1200 -; König 8 -"),
        (b"name;max_hp\r\n\xca\xf0\xe0\xf1\xed\xe0\xff \xf3\xeb\xe8\xf2\xea\xe0;40\r\n", "Красная улитка 40 -"),
        (b"name,max_hp\r\n\x83\x58\x83\x89\x83\x43\x83\x80,8\r\n", "スライム 8 -"),
    ] {
        assert_eq!(values(bytes).as_deref(), Ok(rows));
    }
}

#[test]
fn a_mark_before_three_digits_of_a_whole_number_separates_thousands() {
    for (typed, plain) in [("500.000", "500000"), ("1,200", "1200"), ("1.200.000", "1200000"), ("2.5", "2.5")] {
        assert_eq!(typed_whole_number(typed).as_deref(), Ok(plain), "{typed}");
    }
    assert!(!typed_whole_number("5k").unwrap_err().contains('%'));
}

#[test]
fn a_typed_number_is_made_plain() {
    for (typed, plain) in [
        (" 007 ", "7"),
        ("−1,200.5", "-1200.5"),
        ("1.200,5", "1200.5"),
        ("1\u{202f}200,5", "1200.5"),
        ("12,00,000", "1200000"),
        ("1_000", "1000"),
        ("0,125", "0.125"),
        ("1.125", "1.125"),
        ("10.250", "10.250"),
        ("18,750", "18750"),
        ("12,5\u{a0}%", "12.5%"),
        ("-2 / 3", "-2/3"),
        ("1,5E+03", "1500"),
        ("1.25e1", "12.5"),
        ("5e−3", "0.005"),
    ] {
        assert_eq!(typed_number(typed).as_deref(), Ok(plain), "{typed}");
    }
    for typed in [
        "", "1,200", "500.000", "12,345%", "1,2,3", "1 2", "1 1/2", "$5", "(5)", "5-", "--5", "1e999", "NaN", ".", "%",
        "1.2.3", "e5",
    ] {
        assert!(typed_number(typed).is_err(), "{typed}");
    }
}
