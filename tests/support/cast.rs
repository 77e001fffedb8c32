//! The people and channels that most tests start with.

use super::workspace::{Kind, Member, Workspace};

pub const ANNIKA: &str = "U01H7K2M9PA";
pub const TOBIAH: &str = "U02J8L3N4QB";
/// Has the `W` id of an Enterprise Grid member.
pub const MARISOL: &str = "W03K9M4P5RC";
/// Deactivated.
pub const DMITRI: &str = "U04L2N5Q6SD";
/// From another workspace, with an address at `legal.partner.test`.
pub const PRIYANKA: &str = "U05M3P6R7TE";
pub const DEPLOY_BOT: &str = "U06N4Q7S8UF";

pub const GENERAL: &str = "C01A7B2C9DA";
pub const RANDOM: &str = "C02B8C3D4EB";
/// Public, but the bot is not in it.
pub const LOBBY: &str = "C03C9D4E5FC";
/// Private, though its id starts like a public channel's.
pub const BOARD: &str = "C04D2E5F6GD";
pub const DIRECT: &str = "D05E3F6G7HE";
pub const GROUP: &str = "G06F4G7H8JF";

/// Every word that would give away one of the people above.
pub const NAME_PARTS: [&str; 11] = [
    "annika",
    "lindqvist",
    "tobiah",
    "okonkwo",
    "tobz",
    "marisol",
    "quintero",
    "dmitri",
    "vasquez",
    "priyanka",
    "raghunathan",
];

/// A workspace with the cast and no messages.
pub fn workspace() -> Workspace {
    let mut workspace = Workspace::empty();
    workspace.members = vec![
        Member::new(ANNIKA, "Annika Lindqvist"),
        Member { display_name: "tobz".into(), ..Member::new(TOBIAH, "Tobiah Okonkwo") },
        Member::new(MARISOL, "Marisol Quintero"),
        Member { is_bot: true, email: None, ..Member::new(DEPLOY_BOT, "deploybot") },
        Member { is_deactivated: true, ..Member::new(DMITRI, "Dmitri Vasquez") },
        Member {
            is_outsider: true,
            email: Some("priyanka@legal.partner.test".into()),
            ..Member::new(PRIYANKA, "Priyanka Raghunathan")
        },
    ];
    workspace.add_channel(GENERAL, "general", Kind::Public);
    workspace.add_channel(RANDOM, "random", Kind::Public);
    workspace.add_channel(LOBBY, "lobby", Kind::Public).has_bot = false;
    workspace.add_channel(BOARD, "board", Kind::Private);
    workspace.add_channel(DIRECT, "", Kind::Direct);
    workspace.add_channel(GROUP, "mpdm-annika.lindqvist--tobiah.okonkwo-1", Kind::Group);
    workspace
}
