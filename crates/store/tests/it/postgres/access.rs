use std::fs;

use gate_core::log::Log;
use gate_store::{PostgresLog, PostgresUrl};

use super::{Cluster, refusal};
use crate::note;

#[test]
fn a_url_never_shows_its_password() {
    for (written, shown) in [
        (
            "postgres://me:hunter2@db.example/x",
            "postgres://me@db.example/x",
        ),
        (
            " PostgreSQL://me:hunter%32@[::1]:5/x?sslmode=require ",
            "postgres://me@[::1]:5/x?sslmode=require",
        ),
        (
            "postgres://db.example?password=hunter2&user=me",
            "postgres://db.example?user=me",
        ),
        (
            "postgres://me.ref:hunter2@db.example:6543/x?pgbouncer=true&supa=base-pooler.x",
            "postgres://me.ref@db.example:6543/x?pgbouncer=true&supa=base-pooler.x",
        ),
        (
            "postgres://me%40db:hunter2@/x?options=endpoint%3Dep-1&sslmode=no-verify",
            "postgres://me%40db@/x?options=endpoint%3Dep-1&sslmode=no-verify",
        ),
    ] {
        let url: PostgresUrl = written.parse().unwrap();
        assert_eq!([url.to_string(), format!("{url:?}")], [shown; 2]);
        assert_eq!(url.password().unwrap(), "hunter2");
    }
    for (written, cause) in [
        ("postgres://me:x@hunter2@db.example/x", "%40"),
        ("postgres://me:1/hunter2@db.example/x", "%2F"),
        ("postgres://me:hunter2", "port"),
        (
            "postgres://db.example?password=x&hunter2=y",
            "a parameter is none of",
        ),
        ("postgres://me:hunter2@a,b/x?port=1,2,3", "as many"),
        (
            "postgres://me:hunter2@db.example?sslmod=require",
            "\"sslmod\" is unknown",
        ),
        (
            "postgres://me:hunter2@db.example?gssencmode=require",
            "only as disable or prefer",
        ),
        (
            "postgres://me:hunter2@db.example?sslcrl=root.crl",
            "cannot do what `sslcrl`",
        ),
        (
            "postgres://me:hunter2@db.example?require_auth=md5",
            "cannot do what `require_auth`",
        ),
        (
            "postgres://db.example?sslpassword=hunter2",
            "cannot do what `sslpassword`",
        ),
        (
            "postgres://me:hunter2@db.example?sslmode=yes",
            "verify-full",
        ),
        (
            "postgres://me:hunter2@db.example?sslmode=require&sslrootcert=system",
            "verify-full",
        ),
    ] {
        let error = written.parse::<PostgresUrl>().unwrap_err().to_string();
        assert!(
            error.contains(cause) && !error.contains("hunter"),
            "{error}"
        );
    }
}

#[tokio::test]
async fn a_wrong_password_database_privilege_or_port_is_named() {
    let Some(mut cluster) = Cluster::start() else {
        return;
    };
    cluster.sql(
        "postgres",
        "SET synchronous_commit = on; CREATE ROLE me LOGIN PASSWORD 'hunter@2'",
    );
    cluster.sql(
        "postgres",
        "SET synchronous_commit = on; REVOKE CREATE ON SCHEMA public FROM PUBLIC",
    );
    fs::write(
        cluster.path("data/pg_hba.conf"),
        "host all postgres all trust\nhost all me all md5\n",
    )
    .unwrap();
    cluster.restart();
    let port = cluster.port;
    let url = |password: &str, database: &str| {
        format!("postgres://me:{password}@127.0.0.1:{port}/{database}")
    };
    for (url, cause) in [
        (url("hunter3", "postgres"), "password authentication failed"),
        (url("hunter%402", "absent"), "createdb"),
        (url("hunter%402", "postgres"), "needs CREATE on the schema"),
    ] {
        let error = refusal(&url).await;
        assert!(
            error.contains(cause) && error.contains("me@127.0.0.1") && !error.contains("hunter"),
            "{error}"
        );
    }
    cluster.open("postgres").await;
    cluster.sql(
        "postgres",
        "GRANT SELECT, INSERT ON ALL TABLES IN SCHEMA public TO me; GRANT UPDATE ON gate_log TO me",
    );
    let least = PostgresLog::open(&url("hunter%402", "postgres").parse().unwrap())
        .await
        .unwrap();
    least
        .append(note("s", "allowed").blob(vec![1]))
        .await
        .unwrap();
    cluster.stop();
    assert!(
        refusal(&url("hunter%402", "postgres"))
            .await
            .contains("Connection refused")
    );
}

#[tokio::test]
async fn each_sslmode_checks_what_libpq_checks() {
    if !gate_testing::outside::has("openssl", &["version"]) {
        return;
    }
    let Some(mut cluster) = Cluster::start() else {
        return;
    };
    assert!(
        refusal(&cluster.url("postgres?sslmode=require"))
            .await
            .contains("does not support TLS")
    );
    let new = "req -x509 -nodes -newkey ec -pkeyopt ec_paramgen_curve:P-256 -addext subjectAltName=IP:127.0.0.1";
    let leaf = " -CA ca.crt -CAkey ca.key -addext basicConstraints=CA:FALSE";
    for (name, signer) in [("ca", ""), ("other", ""), ("server", leaf)] {
        cluster.run(
            "openssl",
            &format!("{new} -subj /CN={name} -keyout {name}.key -out {name}.crt{signer}"),
        );
    }
    fs::write(
        cluster.path("data/pg_hba.conf"),
        "hostssl all all all trust\n",
    )
    .unwrap();
    let misnamed = "&hostaddr=127.0.0.1";
    let right = "";
    for (served, cases) in [
        (
            "server",
            &[
                ("disable", "", right, Some("no encryption")),
                ("allow", "", right, None),
                ("prefer", "", right, None),
                ("require", "", right, None),
                ("require", "other.crt", right, Some("UnknownIssuer")),
                ("verify-ca", "ca.crt", misnamed, None),
                ("verify-ca", "other.crt", right, Some("UnknownIssuer")),
                ("verify-full", "ca.crt", right, None),
                (
                    "verify-full",
                    "ca.crt",
                    misnamed,
                    Some("not valid for name"),
                ),
                ("verify-full", "", right, Some("certificate")),
                ("verify-full", "absent.crt", right, Some("absent.crt")),
            ][..],
        ),
        (
            "other",
            &[
                ("verify-full", "other.crt", right, None),
                ("verify-full", "ca.crt", right, Some("certificate")),
            ],
        ),
    ] {
        let settings = format!(
            "ssl = on\nssl_cert_file = '../{served}.crt'\nssl_key_file = '../{served}.key'\n"
        );
        fs::write(cluster.path("data/postgresql.auto.conf"), settings).unwrap();
        cluster.restart();
        for (mode, roots, address, cause) in cases {
            let host = if address.is_empty() {
                "127.0.0.1"
            } else {
                "localhost"
            };
            let mut url = format!(
                "postgres://postgres@{host}:{}/postgres?sslmode={mode}{address}",
                cluster.port
            );
            if !roots.is_empty() {
                url += &format!("&sslrootcert={}", cluster.path(roots).display());
            }
            match (PostgresLog::open(&url.parse().unwrap()).await, cause) {
                (Ok(log), None) => drop(log.append(note("s", &url)).await.unwrap()),
                (Err(error), Some(cause)) if error.to_string().contains(cause) => {}
                (opened, _) => panic!("{url}: {opened:?}"),
            }
        }
    }
}
