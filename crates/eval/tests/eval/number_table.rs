//! Columns of numbers, as people and programs save them.

use ndarray::{Axis, array};
use shapeprint_eval::NumberTable;

fn read(text: &str) -> Result<NumberTable, String> {
    crate::read(text, |path| NumberTable::read(path))
}

#[test]
fn one_column_reads_the_same_however_it_is_saved() {
    for text in [
        "-1.5\n2\n3.25\n",
        "Run 2\nheight (mm)\n−1.5\n2\n3.25\n",
        "Höhe\n-1,5\n2\n3,25\n",
        "height\n\"-1,5\"\n\"2,0\"\n\"3,25\"\n",
        ",0\n0,-1.5\n1,2\n2,3.25\n",
        "\"\",\"x\"\n\"1\",-1.5\n\"2\",2\n\"3\",3.25\n",
        "Vertex\theight\tremark\n0\t-1,5\tchecked\n1\t2\n2\t3,25\tsee 4\n",
    ] {
        assert_eq!(read(text).unwrap().values, array![[-1.5], [2.0], [3.25]], "{text:?}");
    }
}

#[test]
fn headings_find_their_columns() {
    for text in [
        "# death birth\ninf 1\n# the rest\n7 2\n",
        "# death,birth\ninf,1\n7,2\n",
        "Death (mm);Birth (mm)\n∞;1\n7;2\n",
        "death,birth\nmm,mm\ninf,1\n7,2\n",
        "name,birth,death\nall,1,inf\near,2,7\n",
    ] {
        let table = read(text).unwrap();
        let columns = ["birth", "death"].map(|heading| table.column(heading).unwrap());
        let expected = array![[1.0, f64::INFINITY], [2.0, 7.0]];
        assert_eq!(table.values.select(Axis(1), &columns), expected, "{text:?}");
    }
}

#[test]
fn words_that_do_not_stand_above_their_columns_head_nothing() {
    for text in [
        "\"birth\" \"death\"\n\"1\" 3 7\n\"2\" 1 2\n",
        "birth,death\n3,5,7,5\n",
        "# birth and death in mm\n0 3 7\n",
    ] {
        assert_eq!(read(text).unwrap().column("birth"), None, "{text:?}");
    }
}

#[test]
fn a_column_that_counts_is_kept_unless_its_heading_says_so() {
    for text in ["0,5\n1,7\n", "birth,death\n0,5\n1,7\n"] {
        assert_eq!(read(text).unwrap().values, array![[0.0, 5.0], [1.0, 7.0]], "{text:?}");
    }
}

#[test]
fn a_damaged_or_ambiguous_number_is_named() {
    for (text, message) in [
        ("n/a\n1\n2\n", "line 1: \"n/a\" is not a number"),
        ("height\nNA\n1\n2\n", "line 2: \"NA\" is not"),
        ("#REF!\n1\n", "line 1: \"REF!\" is not"),
        ("1\n#N/A\n2\n", "line 2: \"N/A\" is not"),
        ("(1.5),(1)\n1,2\n", "line 1: \"(1.5)\" is not"),
        ("1,n/a\n2,n/a\n", "line 1: \"n/a\" is not"),
        ("0,5;2\n900;1.200\n", "line 2: the mark in \"1.200\" may group thousands"),
        ("900\t1,200\n", "line 1: the mark in \"1,200\""),
        ("0.5;1,200\n", "line 1: the mark in \"1,200\""),
        ("900\n1,200\n", "line 2: the mark in \"1,200\""),
    ] {
        let error = read(text).unwrap_err();
        assert!(error.contains(message), "{text:?}: {error}");
    }
    assert_eq!(read("900;1,200\n").unwrap().values, array![[900.0, 1.2]]);
}
