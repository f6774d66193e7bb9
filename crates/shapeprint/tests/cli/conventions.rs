//! What every command promises.

use std::{fs, process::Stdio};

use shapeprint_mesh::primitives;

use crate::folder::Folder;

/// The commands that a page of help lists.
fn commands_in(help: &str) -> Vec<&str> {
    let listed = help.lines().skip_while(|&line| line != "Commands:").skip(1);
    let commands = listed.map_while(|line| line.split_whitespace().next());
    commands.filter(|&command| command != "help").collect()
}

#[test]
fn every_command_has_an_example_and_a_completion_and_takes_threads() {
    let folder = Folder::new();
    let overview = folder.run("--help");
    let commands = commands_in(&overview);
    assert!(commands.contains(&"search"), "{overview}");
    let script = folder.run("completions bash");
    for command in commands {
        assert!(script.contains(&format!("shapeprint,{command})")), "{command}");
        let help = folder.run(&format!("{command} --help"));
        assert!(help.contains(&format!("  shapeprint {command}")), "{help}");
        assert!(help.contains("--threads"), "{help}");
        for job in commands_in(&help) {
            let help = folder.run(&format!("{command} {job} --help"));
            assert!(help.contains(&format!("  shapeprint {command} {job}")), "{help}");
        }
    }
}

#[test]
fn wrong_usage_gives_2_and_failure_1() {
    let folder = Folder::with_shapes(1);
    folder.refuses(2, "frobnicate", "frobnicate");
    folder.refuses(2, "info shapes/ball/m0.off --threads 0", "--threads");
    folder.refuses(2, "index shapes -o i --method magic", "nonrigid");
    folder.refuses(2, "spectrum shapes/ball/m0.off -o s.txt", "must end in .npz");
    folder.refuses(2, "eval d.matrix --method rigid", "needs an index");
    folder.refuses(1, "info absent.off", "absent.off");
    folder.refuses(1, "spectrum shapes/ball/m0.off -o absent/s.npz", "folder does not exist");
    folder.refuses(1, "index absent -o i", "absent");
    folder.refuses(1, "index shapes -o i --labels absent.csv", "absent.csv");
    folder.refuses(1, "list i", "i: No such file");
    assert!(!folder.path("i").exists());
}

#[test]
fn a_folder_or_a_shape_in_the_wrong_place_is_called_one() {
    let folder = Folder::with_shapes(2);
    folder.run("index shapes -o i --method d2");
    for arguments in ["info shapes", "match shapes shapes/ball/m0.off", "search i shapes"] {
        folder.refuses(1, arguments, "shapes: is a folder");
    }
    for command in ["eval", "duplicates", "list"] {
        folder.refuses(1, &format!("{command} shapes"), "`shapeprint index shapes -o FILE`");
    }
    folder.refuses(1, "search shapes/ball/m0.off i", "`shapeprint search INDEX QUERY`");
}

#[test]
fn a_count_of_zero_is_refused_in_plain_words() {
    let folder = Folder::new();
    for option in [
        "info a.off --threads",
        "search i a.off --top",
        "style search a.style a.off --top",
        "mean a.csv --search i --top",
        "spectrum a.off -k",
        "describe a.off -k",
        "geodesic a.off --farthest",
        "simplify a.off -o b.off --triangles",
    ] {
        folder.refuses(2, &format!("{option} 0"), "at least 1");
    }
    folder.refuses(2, "info a.off --threads 70000", "too large");
}

#[test]
fn outputs_never_replace_an_input_or_an_index() {
    let folder = Folder::with_shapes(2);
    folder.add("a.ply", &primitives::sphere(2));
    fs::hard_link(folder.path("a.ply"), folder.path("same.ply")).unwrap();
    folder.write("labels.csv", "m0.off,ball\n");
    folder.run("index shapes -o i.npy");
    let files = || ["a.ply", "i.npy", "labels.csv"].map(|name| folder.read(name));
    let before = files();

    folder.refuses(1, "convert a.ply ./a.ply", "is an input");
    folder.refuses(1, "describe a.ply -o same.ply", "is an input");
    folder.refuses(1, "describe a.ply -o i.npy", "is an index");
    folder.refuses(1, "distances i.npy -o i.npy", "is an input");
    folder.refuses(1, "distances i.npy --labels labels.csv -o labels.csv", "is an input");
    folder.refuses(2, "search i.npy ball/m0.off --html a.ply", "must end in .html");
    folder.refuses(1, "index shapes -o a.ply", "not a shapeprint index");
    assert!(before == files());
}

#[test]
fn a_closed_pipe_ends_quietly() {
    let folder = Folder::with_shapes(1);
    for arguments in ["info shapes/ball/m0.off", "spectrum shapes/ball/m0.off -k 5 --json"] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let output = folder.command(arguments).stdout(Stdio::from(writer)).output().unwrap();
        assert_eq!((output.status.code(), &output.stderr[..]), (Some(0), &b""[..]));
    }
}

#[cfg(unix)]
#[test]
fn names_stay_text_in_pages_and_spreadsheets() {
    let folder = Folder::with_shapes(6);
    let hostile = "=1+1,\"<img src=x onerror='a()'>&.off";
    fs::rename(folder.path("shapes/ball/m0.off"), folder.path("shapes").join(hostile)).unwrap();
    folder.run("index shapes -o i");

    folder.run("search i ball/m2.off --html hits.html");
    let page = folder.text("hits.html");
    assert!(page.contains("&lt;img src=x onerror=") && !page.contains("<img src=x"));

    folder.run("distances i -o d.csv");
    let mut table = csv::Reader::from_path(folder.path("d.csv")).unwrap();
    assert_eq!(table.headers().unwrap()[1], format!("'{hostile}"));
    assert_eq!(table.records().next().unwrap().unwrap()[0], format!("'{hostile}"));
}

#[test]
fn an_extreme_number_is_quoted_briefly() {
    let folder = Folder::with_shapes(1);
    folder.refuses(2, "paint -o painted --strength 1e300", "is 1e300,");
    folder.refuses(2, "simplify shapes/ball/m0.off -o small.off --ratio 1e300", "is 1e300,");
    folder.write("m0.seg", "1e300\n");
    folder.refuses(1, "segment shapes -o parts --examples m0.seg", "is 1e300,");
}

#[cfg(unix)]
#[test]
fn a_batch_and_an_index_find_the_same_files_behind_links() {
    let folder = Folder::with_shapes(2);
    folder.add("outside/m2.off", &primitives::cube(1));
    let links = [("ball", "again"), ("..", "up"), ("../outside", "linked"), ("shapes", "../root")];
    for (target, link) in links {
        std::os::unix::fs::symlink(target, folder.path("shapes").join(link)).unwrap();
    }
    folder.run("transform root -o copies --mirror");
    for name in ["root", "copies"] {
        folder.run(&format!("index {name} -o {name}.index --method shapedna"));
        let names = folder.run(&format!("list {name}.index"));
        assert_eq!(names, "ball/m0.off\nlinked/m2.off\nring/m1.off\n");
    }
}
