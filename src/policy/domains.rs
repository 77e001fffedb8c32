//! The mail domains that `excludeDomains` and `excludePersonalDomains` name.

use std::sync::LazyLock;

use foldhash::HashSet;

/// Providers that the shipped list lacks.
const NEWER_PROVIDERS: [&str; 7] =
    ["hey.com", "tuta.com", "tuta.io", "tutanota.com", "tutanota.de", "duck.com", "mailbox.org"];

static PERSONAL: LazyLock<HashSet<&str>> =
    LazyLock::new(|| include_str!("personal-domains.txt").lines().chain(NEWER_PROVIDERS).collect());

#[derive(Clone, Debug, Default)]
pub struct Domains {
    /// In lower case, and in their ASCII form.
    pub listed: Vec<String>,
    pub includes_personal: bool,
}

impl Domains {
    pub fn is_empty(&self) -> bool {
        self.listed.is_empty() && !self.includes_personal
    }

    /// Whether `domain`, in lower case, is one of these or lies below one.
    pub fn contains(&self, domain: &str) -> bool {
        let ascii = (!domain.is_ascii())
            .then(|| url::Host::parse(domain).ok())
            .flatten()
            .map(|host| host.to_string());
        let domain = ascii.as_deref().unwrap_or(domain).trim_end_matches('.');
        std::iter::successors(Some(domain), |domain| Some(domain.split_once('.')?.1)).any(
            |domain| {
                self.listed.iter().any(|listed| listed == domain)
                    || (self.includes_personal && PERSONAL.contains(domain))
            },
        )
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_domain_covers_its_subdomains_and_nothing_that_merely_ends_like_it() {
        let domains = Domains {
            listed: vec!["law.test".into(), "xn--bcher-kva.test".into()],
            includes_personal: true,
        };
        for inside in ["law.test", "eu.mail.law.test", "bücher.test", "gmail.com", "hey.com"] {
            assert!(domains.contains(inside), "{inside}");
        }
        for outside in ["outlaw.test", "law.test.example", "example.com"] {
            assert!(!domains.contains(outside), "{outside}");
        }
    }
}
