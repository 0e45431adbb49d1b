CREATE TABLE links (
    shard VARCHAR(64) NOT NULL,
    acct VARCHAR(256) NOT NULL,
    email VARCHAR(254) NOT NULL,
    linked_at BIGINT NOT NULL, -- Unix seconds
    mailed_news_at VARCHAR(24) NOT NULL DEFAULT '',
    acct_created VARCHAR(40), -- As POST /v1/links gave it, or NULL
    PRIMARY KEY (shard, acct)
);
