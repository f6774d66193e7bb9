use shapeprint_eval::Answers;

const SHAPES: [&str; 7] = [
    "tables/oak.obj",
    "chairs/c1.obj",
    "chairs/c2.obj",
    "chairs/c3.obj",
    "chairs/c4.obj",
    "chairs/c5.obj",
    "chairs/Café, red.obj",
];

fn read(text: &str) -> Vec<(usize, Vec<usize>, Vec<usize>, f64)> {
    let matched = Answers::parse(text, "t.csv").unwrap().match_names(&SHAPES);
    assert_eq!(matched.unknown, [""; 0], "{text}");
    matched.answers.into_iter().map(|a| (a.anchor, a.options, a.chosen, a.confidence)).collect()
}

#[test]
fn triplets_read_alike_however_they_are_saved() {
    for text in [
        "anchor,closer,farther,confidence\noak,c1,c2,0.5\n",
        "oak.obj,c1.obj,c2.obj,.5",
        "oak c1 c2 0.5",
        "Survey, May\r\n\r\nRater;Negative;Positive;Query;Weight\r\nx;C2;c1;tables\\oak.obj;0,5\r\n;;;;\r\n",
        "\tA\tB\tC\tconfidence\n\toak\tc1\tc2\t50%\n\tA\tB\tC\tconfidence\n",
        "a,b,c,answer,weight\noak,c1,c2,B,0.5\noak,c1,c3,Neither,1\noak,c1,c3,,\n",
        "a,b,c,votes c,votes b,both,neither\noak,c1,c2,0,5,4,1\noak,c1,c3,0,0,0,0\n",
    ] {
        assert_eq!(read(text), [(0, vec![1, 2], vec![1], 0.5)], "{text}");
    }
}

#[test]
fn the_best_of_six_are_given_by_name_or_number() {
    let question = "oak,c1,c2,c3,c4,c5,\"café, red\"";
    let options = "anchor,option 1,option 2,option 3,option 4,option 5,option 6";
    for text in [
        format!("{question},2,6"),
        format!("{options},best 1,best 2\n{question},c2,\"Café, red\""),
        format!("{options},best\n{question},2; 6"),
    ] {
        assert_eq!(read(&text), [(0, vec![1, 2, 3, 4, 5, 6], vec![2, 6], 1.0)], "{text}");
    }
}

#[test]
fn an_unknown_option_is_listed_and_the_others_still_count() {
    let answers = Answers::parse("oak,c1,gone,c3,c4,c5,lost,1,2\nelm,c1,c2,c3,c4,c5,gone,1,2", "t");
    let matched = answers.unwrap().match_names(&SHAPES);
    assert_eq!(matched.unknown, ["gone", "lost", "elm"]);
    let [answer] = &matched.answers[..] else { panic!("{matched:?}") };
    assert_eq!((&answer.options[..], &answer.chosen[..]), (&[1, 3, 4, 5][..], &[1][..]));
}

#[test]
fn what_could_be_misread_is_refused_with_its_line() {
    for (text, message) in [
        ("", "no row has three names"),
        ("anchor,closer,farther\n", "holds no answer"),
        ("oak.obj,c1.obj\noak,c1,c2", "line 1: expected a shape"),
        ("oak,c1,c2\noak,c1,c1", "line 2: \"c1\" is compared with itself"),
        ("oak,c1,c2,-1", "line 1: \"-1\" is not a number from 0"),
        ("oak\tc1\tc2\t1,200", "\"1,200\" may group thousands"),
        ("oak;c1;c2;1.200", "\"1.200\" may group thousands"),
        ("oak,c1,c2,NaN", "is not a number"),
        ("oak,c1,c2\noak,c1,c2,0,5", "line 2: unexpected \"5\" in column 5"),
        ("oak,c1,c2,c3,c4,c5,c6", "7 columns"),
        ("oak,c1,c2,c3,c4,c5,c6,0,1", "neither an option nor a number from 1 to 6"),
        ("7,2,1,3,4,5,6,1,3", "name or its number"),
        ("a,b,c,preferred\noak,c1,c2,c", "line 1: it is not clear which option was chosen"),
        (&format!("base,bad,good\n{}", "oak,c1,c2\n".repeat(5)), "line 1: unknown headings"),
    ] {
        let error = Answers::parse(text, "t.csv").unwrap_err().to_string();
        assert!(error.starts_with("t.csv: ") && error.contains(message), "{text}: {error}");
    }
}
