//! Reads Slack's user objects into profiles.

use crate::{
    json::Object,
    roster::{AliasKind, Profile, Standing, Status},
};

/// Slack does not flag its own bots as bots.
const SLACK_BOTS: [&str; 2] = ["USLACKBOT", "USLACK"];

/// A user from the member list, or from a look-up. `team` is the workspace's own.
pub fn profile(user: &Object<'_>, standing: Standing, team: Option<&str>) -> Option<Profile> {
    let id = user.text("id")?;
    let details = user.object("profile").unwrap_or_default();
    let enterprise = user.object("enterprise_user");
    let is_bot = user.flag("is_bot") || user.flag("is_workflow_bot") || is_bot_id(&id);
    let is_of_other_team = user.text("team_id").zip(team).map(|(theirs, ours)| theirs != ours);
    let is_external = match standing {
        // A Grid member's home team may be another of the same organisation.
        Standing::Member => is_of_other_team == Some(true) && enterprise.is_none() && !is_bot,
        _ => is_of_other_team.unwrap_or(!is_bot),
    };
    let status = Status {
        standing,
        is_bot,
        is_deactivated: user.flag("deleted"),
        is_external: is_external || user.flag("is_stranger"),
    };
    let second_id =
        enterprise.and_then(|enterprise| enterprise.text("id")).filter(|second| *second != id);
    let profile = Profile::new(id, status).with(AliasKind::Id, &second_id.unwrap_or_default());
    let profile = with_names(with_names(profile, &details), user);
    user.log_dropped("user");
    details.log_dropped("profile");
    Some(profile)
}

/// Someone of whom a message gives only the id.
pub fn met(id: &str) -> Profile {
    let is_bot = is_bot_id(id);
    // Bots have no entry to look up, and no name that needs hiding.
    let standing = if is_bot { Standing::NotFound } else { Standing::Seen };
    Profile::new(id, Status { standing, is_bot, is_deactivated: false, is_external: !is_bot })
}

/// Adds the names in a user object, its `profile`, or a message's `user_profile`.
pub fn with_names(profile: Profile, source: &Object<'_>) -> Profile {
    const FIELDS: [(&str, AliasKind); 8] = [
        ("name", AliasKind::Handle),
        ("real_name", AliasKind::RealName),
        ("real_name_normalized", AliasKind::RealName),
        ("display_name", AliasKind::DisplayName),
        ("display_name_normalized", AliasKind::DisplayName),
        ("first_name", AliasKind::NamePart),
        ("last_name", AliasKind::NamePart),
        ("email", AliasKind::Address),
    ];
    FIELDS.iter().fold(profile, |profile, (key, kind)| {
        profile.with(*kind, &source.text(key).unwrap_or_default())
    })
}

fn is_bot_id(id: &str) -> bool {
    id.starts_with('B') || SLACK_BOTS.contains(&id)
}
