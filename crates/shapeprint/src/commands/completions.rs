use anyhow::Result;
use clap::CommandFactory;
use clap_complete::Shell;

use crate::{Arguments, console};

/// Print a script that completes commands and options in a shell
#[derive(clap::Args)]
#[command(after_help = "Examples, for the shell's start-up file:
  eval \"$(shapeprint completions bash)\"   # ~/.bashrc
  eval \"$(shapeprint completions zsh)\"    # ~/.zshrc, after compinit
  shapeprint completions fish | source    # ~/.config/fish/config.fish")]
pub struct Completions {
    /// The shell
    #[arg(ignore_case = true)]
    shell: Shell,
}

impl Completions {
    pub fn run(self) -> Result<()> {
        // Into memory, since the generator panics when a pipe closes.
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut Arguments::command(), "shapeprint", &mut script);
        console::print(|out| out.write_all(&script))
    }
}
