//! How command-line tools take a password. An option with a telling name, such as `--password`, needs no row.

use std::collections::HashMap;
use std::sync::LazyLock;

use Takes::{Account, Attached, Input, Leading, Login, Option, Position};

/// Where the password is, among the words that follow a tool's name.
#[derive(Clone, Copy)]
pub enum Takes {
    /// After one of these options, as the next word or attached to it.
    Option(&'static [&'static str]),
    /// Attached to this option. Alone, the option asks for the password.
    Attached(&'static str),
    /// The same as `Option`, but only before the command that the tool goes on to run.
    Leading(&'static [&'static str]),
    /// In the value of one of these options, after the user's name and this character.
    Login(&'static [&'static str], u8),
    /// In a word that is no option, after the user's name and this character.
    Account(u8),
    /// As the word that is this many after the tool's name, options apart.
    Position(usize),
    /// On standard input, when the command has this word.
    Input(&'static str),
}

/// A tool is named by its program, or by a subcommand that many programs have.
#[rustfmt::skip]
const TOOLS: &[(&[&str], Takes)] = &[
    (&["mysql", "mysqldump", "mysqladmin", "mysqlimport", "mysqlcheck", "mysqlshow", "mysqlpump", "mysqlbinlog",
       "mysqlsh", "mariadb", "mariadb-dump", "mariadb-admin", "7z", "7za", "7zz", "rar", "unrar"], Attached("-p")),
    (&["login", "mongo", "mongosh", "mongodump", "mongorestore", "mongoexport", "mongoimport", "mongostat", "cqlsh",
       "cypher-shell", "beeline", "rdesktop", "useradd", "usermod", "ncftp", "ncftpput", "ncftpget", "evil-winrm",
       "rabbitmqadmin", "couchbase-cli", "unlock-keychain", "create-keychain", "notarytool", "altool"], Option(&["-p"])),
    (&["sqlcmd", "bcp", "osql", "isql", "tsql", "mssql-cli", "zip", "unzip", "ipmitool", "mosquitto_pub",
       "mosquitto_sub", "mosquitto_rr", "ssh-keygen"], Option(&["-P"])),
    (&["ssh-keygen"], Option(&["-N"])),
    (&["redis-cli", "redis-benchmark", "valkey-cli", "keydb-cli"], Option(&["-a"])),
    (&["ldapsearch", "ldapadd", "ldapmodify", "ldapdelete", "ldapwhoami", "ldappasswd", "vsql",
       "add-generic-password", "add-internet-password"], Option(&["-w"])),
    (&["ldappasswd", "slappasswd"], Option(&["-s"])),
    (&["snmpwalk", "snmpget", "snmpset", "snmpbulkwalk"], Option(&["-A", "-X"])),
    (&["enc"], Option(&["-k"])),
    (&["xfreerdp", "wfreerdp"], Option(&["/p:"])),
    (&["cmdkey"], Option(&["/pass:"])),
    (&["sshpass"], Leading(&["-p"])),
    (&["curl", "etcdctl"], Login(&["-u", "--user", "-U", "--proxy-user"], b':')),
    (&["http", "https", "xh"], Login(&["-a", "--auth"], b':')),
    (&["ab"], Login(&["-A", "-P"], b':')),
    (&["skopeo", "podman", "buildah"], Login(&["--creds", "--src-creds", "--dest-creds"], b':')),
    (&["lftp"], Login(&["-u"], b',')),
    (&["smbclient", "rpcclient", "winexe"], Login(&["-U", "--user"], b'%')),
    (&["sqlplus", "sqlldr", "expdp", "impdp"], Account(b'/')),
    (&["add-authtoken", "ConvertTo-SecureString", "mkpasswd"], Position(1)),
    (&["add_user", "change_password", "authenticate_user", "wpa_passphrase"], Position(2)),
    (&["htpasswd", "mosquitto_passwd"], Position(3)),
    (&["sudo"], Input("-S")),
    (&["login"], Input("--password-stdin")),
    (&["login"], Input("--with-token")),
    (&["passwd"], Input("--stdin")),
    (&["gpg", "gpg2"], Input("--passphrase-fd")),
    (&["chpasswd"], Input("chpasswd")),
    (&["kinit"], Input("kinit")),
    (&["cryptsetup"], Input("cryptsetup")),
];

/// The ways in which a program takes a password. This is asked of every word that is stored.
pub fn ways_of(program: &[u8]) -> &'static [Takes] {
    static BY_NAME: LazyLock<HashMap<&[u8], Vec<Takes>>> = LazyLock::new(|| {
        let mut ways = HashMap::<_, Vec<_>>::new();
        for (names, takes) in TOOLS {
            names.iter().for_each(|name| ways.entry(name.as_bytes()).or_default().push(*takes));
        }
        ways
    });
    BY_NAME.get(program).map_or(&[], Vec::as_slice)
}
