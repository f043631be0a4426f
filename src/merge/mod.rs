//! The same alignment over three trees: the pinned upstream, a new one and the port.

mod change;
mod changes;
mod files;
mod left;
mod patch;
mod refusals;
mod release;
mod rows;
mod sentences;
mod stranded;
mod versions;
mod writes;

pub use change::{Change, ChangeKind, State};
pub use changes::changes;
pub use release::{Release, Upgrade};
pub use rows::settle;
pub use writes::write_into;
