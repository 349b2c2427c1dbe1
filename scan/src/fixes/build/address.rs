//! From the address that git clones to the one that a browser opens.

/// The repository's page, unless it is a local path. A user, a password and a query are left out,
/// because a CI job's clone has its token there.
pub(super) fn on_the_web(address: &str) -> Option<String> {
    let (scheme, host, path) = match address.split_once("://") {
        Some((scheme, rest)) => {
            let (host, path) = rest.split_once('/')?;
            (scheme, host, path)
        }
        None => {
            let (host, path) = address.split_once(':')?;
            ("ssh", host, path)
        }
    };
    let host = host.rsplit('@').next()?;
    let (scheme, host) = match scheme {
        "http" | "https" => (scheme, host),
        // Their ports are not the web's.
        "ssh" | "git" => ("https", host.split(':').next()?),
        _ => return None,
    };
    let path = path.split(['?', '#']).next()?.trim_matches('/').trim_end_matches(".git");
    // One letter is a Windows drive. An `@` in the path is the end of a password with a slash.
    let is_remote = host.len() > 1 && !host.contains(['/', '\\']) && !path.contains('@');
    is_remote.then(|| format!("{scheme}://{host}/{path}"))
}

#[cfg(test)]
mod tests {
    use super::on_the_web;

    #[test]
    fn every_spelling_gives_the_page_without_secrets() {
        for address in [
            "https://example.org/acme/net",
            "https://example.org/acme/net.git/",
            "https://ci:secret@example.org/acme/net.git",
            "https://example.org/acme/net.git?token=secret",
            "git@example.org:acme/net.git",
            "ssh://git@example.org:2222/acme/net.git",
            "git://example.org/acme/net",
        ] {
            assert_eq!(on_the_web(address).as_deref(), Some("https://example.org/acme/net"));
        }
    }

    #[test]
    fn other_addresses_have_no_page() {
        let with_a_slash = "https://ci:sec/ret@example.org/net";
        for address in ["/srv/net", "../a:b", r"C:\git\net", "file:///srv/net", with_a_slash] {
            assert_eq!(on_the_web(address), None, "{address}");
        }
    }
}
