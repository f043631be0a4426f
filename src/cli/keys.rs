//! Questions on a terminal, answered by a single key or by a line.

use std::io::{self, IsTerminal};

use console::{Key, Term};

use crate::formats::decisions::{Reason, is_placeholder};
use crate::model::{Error, Result};

pub fn can_ask() -> bool {
    io::stdin().is_terminal() && io::stdout().is_terminal()
}

fn unreadable(error: io::Error) -> Error {
    Error::in_file("the terminal", error)
}

/// Waits for a character key. Ctrl-D, Ctrl-C and Escape all come back as `q`, for quit.
pub fn read_key() -> Result<char> {
    loop {
        match Term::stdout().read_key_raw().map_err(unreadable)? {
            Key::Char('\u{4}') | Key::Escape | Key::CtrlC => return Ok('q'),
            Key::Char(key) => return Ok(key),
            _ => {}
        }
    }
}

/// Reads a reason from the terminal. Returns `None` for an empty line or a placeholder such as `TODO`.
pub fn read_reason() -> Result<Option<Reason>> {
    let text = Term::stdout().read_line().map_err(unreadable)?;
    Ok((!is_placeholder(&text)).then(|| Reason::new(&text, None)))
}
