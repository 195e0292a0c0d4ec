//! Each `sslmode`, and the ways to log in.

use scorestone::{Error, StorageFault};

use crate::support::*;

const TLS: Option<Error> = Some(Error::Storage(StorageFault::Tls));
const REFUSED: Option<Error> = Some(Error::Storage(StorageFault::Authentication));

#[test]
#[ignore = "needs servers"]
fn each_sslmode_accepts_and_refuses_what_it_should() {
    let server = OwnServer::start();
    let (admin, [ca, other]) = (&server.ledger, ["ca.crt", "self.crt"].map(|name| server.file(name)));
    let [encrypted, plain, certified] =
        ["only_encrypted", "only_plain", "by_certificate"].map(|role| as_role(admin, role));
    let named = format!("{admin}&host=localhost&hostaddr=127.0.0.1");
    let client = format!("sslcert={}&sslkey={}", server.file("client.crt"), server.file("client.key"));
    let check = |ledger: &str, parameters: &str, refusal: Option<Error>| {
        let opened = open(&format!("{ledger}&{parameters}"), None);
        assert_eq!(
            opened.as_ref().err().map(|error| error.error().unwrap()),
            refusal,
            "{parameters}: {opened:?}"
        );
    };
    for (mode, if_encrypted, if_plain) in [
        ("disable", REFUSED, None),
        ("allow", None, None),
        ("prefer", None, None),
        ("require", None, REFUSED),
    ] {
        check(&encrypted, &format!("sslmode={mode}"), if_encrypted);
        check(&plain, &format!("sslmode={mode}"), if_plain);
    }
    check(admin, "sslmode=require&channel_binding=require", None);
    check(admin, "sslmode=disable&channel_binding=require", REFUSED);
    check(admin, &format!("sslmode=require&sslrootcert={other}"), TLS);
    check(admin, &format!("sslmode=verify-ca&sslrootcert={ca}"), None);
    check(admin, &format!("sslmode=verify-ca&sslrootcert={other}"), TLS);
    check(admin, &format!("sslmode=verify-full&sslrootcert={ca}"), TLS);
    check(&named, &format!("sslmode=verify-full&sslrootcert={ca}"), None);
    check(&named, "sslrootcert=system", TLS);
    check(&certified, &format!("sslmode=require&{client}"), None);
    check(&certified, "sslmode=require", REFUSED);
    check(admin, &format!("sslmode=require&host={}", server.file("")), None);

    check(admin, &format!("sslmode=prefer&sslrootcert={other}"), TLS);
    check(&certified, &format!("sslmode=require&sslcertmode=disable&{client}"), REFUSED);
    check(admin, "sslmode=require&ssl_min_protocol_version=TLSv1.3&sslsni=0", None);

    server.shell("control_postgres restart -o '-c ssl_max_protocol_version=TLSv1.2'");
    check(admin, "sslmode=require&ssl_min_protocol_version=TLSv1", None);
    check(admin, "sslmode=prefer&ssl_min_protocol_version=TLSv1.3", TLS);
    server.shell("control_postgres restart -o '-c ssl_min_protocol_version=TLSv1.3'");
    check(admin, "sslmode=require&ssl_max_protocol_version=TLSv1.2", TLS);

    server.shell("control_postgres restart -o '-c ssl_cert_file=../self.crt -c ssl_key_file=../self.key'");
    check(&named, &format!("sslmode=verify-full&sslrootcert={other}"), None);
    check(admin, &format!("sslmode=verify-full&sslrootcert={other}"), TLS);
    check(&named, &format!("sslmode=verify-full&sslrootcert={ca}"), TLS);

    server.shell("control_postgres restart -o '-c ssl=off'");
    check(admin, "sslmode=prefer", None);
    check(admin, "sslmode=require", TLS);
}

#[test]
#[ignore = "needs servers"]
fn a_revoked_certificate_is_refused_in_every_mode_that_would_see_it() {
    let server = OwnServer::start();
    server.shell(
        "cd \"$SCORESTONE_TEST_SERVERS/postgres\" && touch index && echo 01 >number &&
        printf '[ca]\\ndefault_ca=it\\n[it]\\ndatabase=index\\ncrlnumber=number\\ndefault_md=sha256\\n' >ca.conf &&
        by() { openssl ca -config ca.conf -cert $1.crt -keyfile $1.key -crldays 1 \"${@:2}\"; } &&
        by ca -gencrl -out empty.crl && by self -gencrl -out foreign.crl &&
        by ca -revoke server.crt && by ca -gencrl -out revoked.crl && cat empty.crl revoked.crl >both.crl",
    );
    let named = format!("{}&host=localhost&hostaddr=127.0.0.1", server.ledger);
    for (list, refusal) in [("empty", None), ("revoked", TLS), ("both", TLS), ("foreign", TLS)] {
        let files = format!("sslrootcert={}&sslcrl={}.crl", server.file("ca.crt"), server.file(list));
        for (ledger, mode) in
            [(&server.ledger, "prefer"), (&server.ledger, "verify-ca"), (&named, "verify-full")]
        {
            let opened = open(&format!("{ledger}&sslmode={mode}&{files}"), None);
            assert_eq!(
                opened.as_ref().err().map(|error| error.error().unwrap()),
                refusal,
                "{list} {opened:?}"
            );
        }
    }
}

#[test]
#[ignore = "needs servers"]
fn a_refused_login_says_why_without_the_password() {
    let refused = open(&format!("{}&password=wrong-secret", fresh_ledger()), None).unwrap_err();
    assert_eq!(refused.error(), REFUSED);
    assert_eq!(
        refused.to_string(),
        "the server refused the credentials (password authentication failed for user \"admin\")"
    );
    let absent = open(&format!("{}&dbname=absent", fresh_ledger()), None).unwrap_err();
    assert_eq!(absent.to_string(), "there is no ledger there (database \"absent\" does not exist)");
}
