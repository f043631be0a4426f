//! The `pstack-parity` command.

// Splitting allocates on every thread at once, and the system's allocator is slow at that.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    pstack_parity::run_command_line()
}
