//! Reads Git LFS pointers: the small text files that git stores in place of large files.

use super::digest::Digest;

/// Every Git LFS pointer file is smaller than this many bytes.
pub const POINTER_SIZE_LIMIT: usize = 1024;

/// If `bytes` are a Git LFS pointer, returns the digest of the file that they point to.
pub fn target(bytes: &[u8]) -> Option<Digest> {
    let rest = bytes.strip_prefix(b"version https://git-lfs.github.com/spec/v1")?;
    let mut lines = str::from_utf8(rest).ok()?.lines();
    let digest = lines.find_map(|line| line.strip_prefix("oid sha256:"))?;
    let is_whole = bytes.len() < POINTER_SIZE_LIMIT && lines.next()?.starts_with("size ");
    if is_whole { digest.to_owned().try_into().ok() } else { None }
}
