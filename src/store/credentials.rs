//! Removes secrets from URLs, before they go into the lock file or a message.

/// Returns `url` without its user name, password, token or query. An SSH URL keeps its user name, which is needed to
/// connect and is no secret.
pub fn without_credentials(url: &str) -> String {
    let Some((scheme, rest)) = url.split_once("://") else { return url.to_owned() };
    // A password may contain an unescaped `/`, as in `me:a/b@host`, so the `@` can come after the first slash.
    let first_slash = rest.find('/').unwrap_or(rest.len());
    let has_password = rest[..first_slash].rsplit_once(':').is_some_and(|(name, port)| {
        // In `me:123/b@example.com/kit`, `me:123` looks like a host and a port. It is taken for a user and a password,
        // since `me` has no dot and the name after the `@` has one.
        let later_host = rest.rsplit_once('@').and_then(|(_, place)| place.split_once('/'));
        let is_user = !name.contains('.') && later_host.is_some_and(|(host, _)| host.contains('.'));
        is_user || port.parse::<u16>().is_err()
    });
    let reach =
        if has_password && !rest[..first_slash].contains('@') { rest.len() } else { first_slash };
    let (user, place) =
        rest[..reach].rfind('@').map_or(("", rest), |at| (&rest[..at], &rest[at + 1..]));
    let place = place.split(['?', '#']).next().unwrap_or_default();
    match user.split(':').next().filter(|user| scheme.ends_with("ssh") && !user.is_empty()) {
        Some(user) => format!("{scheme}://{user}@{place}"),
        None => format!("{scheme}://{place}"),
    }
}

#[cfg(test)]
mod tests {
    use super::without_credentials;

    #[test]
    fn no_secret_is_left_in_a_url() {
        for (url, kept) in [
            ("https://token@example.com/kit.git", "https://example.com/kit.git"),
            ("https://me:p@ss@example.com:8443/@a/kit?token=1", "https://example.com:8443/@a/kit"),
            ("https://me:a/b@example.com/kit", "https://example.com/kit"),
            ("https://me:123/b@example.com/kit", "https://example.com/kit"),
            ("http://localhost:8080/@a/kit.git", "http://localhost:8080/@a/kit.git"),
            ("ssh://git:secret@example.com/kit", "ssh://git@example.com/kit"),
            ("git@example.com:kit.git", "git@example.com:kit.git"),
        ] {
            assert_eq!(without_credentials(url), kept);
        }
    }
}
