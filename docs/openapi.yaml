openapi: 3.1.0
info:
  title: shardwire
  version: "1"
  description: >-
    Each GET also answers HEAD. Replies are gzipped on request. Ignore fields and values that you
    do not know.
servers:
  - url: http://127.0.0.1:7780
security:
  - token: []
paths:
  /:
    get:
      operationId: getPage
      summary: The status page.
      security: []
      responses:
        "200":
          description: Success.
          content:
            text/html:
              schema: { type: string }
  /page.js:
    get:
      operationId: getPageScript
      summary: The status page's script.
      security: []
      responses:
        "200":
          description: Success.
          content:
            text/javascript:
              schema: { type: string }
  /page.css:
    get:
      operationId: getPageStyle
      summary: The status page's style.
      security: []
      responses:
        "200":
          description: Success.
          content:
            text/css:
              schema: { type: string }
  /market:
    get:
      operationId: getMarketPage
      summary: The page on which players search the vendors.
      security: []
      responses:
        "200":
          description: Success.
          content:
            text/html:
              schema: { type: string }
  /assets/{file}:
    get:
      operationId: getAsset
      summary: A script or a style of the pages.
      security: []
      parameters:
        - { name: file, in: path, required: true, schema: { type: string } }
      responses:
        "200":
          description: Success.
          content:
            text/javascript:
              schema: { type: string }
            text/css:
              schema: { type: string }
        "404": { $ref: "#/components/responses/NotFound" }
  /v1/public/market:
    get:
      operationId: searchMarket
      summary: What the vendors sell. It answers 503 while the index is being built.
      description: With `http.public`, and on the public port, it needs no token and allows any origin.
      security: [{ token: [] }, {}]
      parameters:
        - name: q
          in: query
          description: >-
            Up to 12 words, in 200 bytes. Each must begin a word of the item's title, name,
            properties, description or contents, whatever the case and accents.
          schema: { type: string }
        - name: in
          in: query
          description: Leaves the properties out of the search for `q`.
          schema: { type: string, enum: [title] }
        - name: min
          in: query
          description: A property's name and its lowest value, as in `luck:100`. With `max`, up to 8.
          schema: { type: array, items: { type: string } }
        - name: max
          in: query
          description: A property's name and its highest value.
          schema: { type: array, items: { type: string } }
        - { $ref: "#/components/parameters/shard" }
        - { $ref: "#/components/parameters/map" }
        - { name: minPrice, in: query, schema: { type: integer, minimum: 0 } }
        - { name: maxPrice, in: query, schema: { type: integer, minimum: 0 } }
        - name: sort
          in: query
          schema: { type: string, enum: [price, -price, unitPrice], default: price }
        - name: limit
          in: query
          description: The most that a page holds. It also ends at about 1 MiB.
          schema: { type: integer, minimum: 1, maximum: 10000, default: 50 }
        - { $ref: "#/components/parameters/page" }
        - { $ref: "#/components/parameters/ifNoneMatch" }
      responses:
        "200":
          description: Success.
          headers:
            ETag: { $ref: "#/components/headers/ETag" }
          content:
            application/json:
              schema: { $ref: "#/components/schemas/MarketPage" }
        "304": { $ref: "#/components/responses/NotModified" }
        "400": { $ref: "#/components/responses/BadRequest" }
        "401": { $ref: "#/components/responses/Unauthorized" }
        "404": { $ref: "#/components/responses/NotFound" }
        "429": { $ref: "#/components/responses/TooManyRequests" }
        "503": { $ref: "#/components/responses/Unavailable" }
  /v1/public/properties:
    get:
      operationId: listProperties
      summary: The properties that have a number, the commonest first, and at most 1,000.
      description: With `http.public`, and on the public port, it needs no token and allows any origin.
      security: [{ token: [] }, {}]
      parameters:
        - { $ref: "#/components/parameters/ifNoneMatch" }
      responses:
        "200":
          description: Success.
          headers:
            ETag: { $ref: "#/components/headers/ETag" }
          content:
            application/json:
              schema: { $ref: "#/components/schemas/MarketProperties" }
        "304": { $ref: "#/components/responses/NotModified" }
        "400": { $ref: "#/components/responses/BadRequest" }
        "401": { $ref: "#/components/responses/Unauthorized" }
        "404": { $ref: "#/components/responses/NotFound" }
        "429": { $ref: "#/components/responses/TooManyRequests" }
        "503": { $ref: "#/components/responses/Unavailable" }
  /v1/public/shards:
    get:
      operationId: listPublicShards
      summary: Whether each shard is up, and how many play on it.
      description: With `http.public`, and on the public port, it needs no token and allows any origin.
      security: [{ token: [] }, {}]
      parameters:
        - { $ref: "#/components/parameters/ifNoneMatch" }
      responses:
        "200":
          description: Success.
          headers:
            ETag: { $ref: "#/components/headers/ETag" }
          content:
            application/json:
              schema: { $ref: "#/components/schemas/PublicShards" }
        "304": { $ref: "#/components/responses/NotModified" }
        "400": { $ref: "#/components/responses/BadRequest" }
        "401": { $ref: "#/components/responses/Unauthorized" }
        "404": { $ref: "#/components/responses/NotFound" }
        "429": { $ref: "#/components/responses/TooManyRequests" }
        "503": { $ref: "#/components/responses/Unavailable" }
  /healthz:
    get:
      operationId: getHealth
      summary: Answers while the process runs.
      security: []
      responses:
        "200":
          description: Success.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/Health" }
  /readyz:
    get:
      operationId: getReadiness
      summary: Fails while a configured broker is unreachable, a topic's events wait, or intake is paused.
      security: []
      responses:
        "200":
          description: Success.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/Health" }
        "503": { $ref: "#/components/responses/Unavailable" }
  /metrics:
    get:
      operationId: getMetrics
      summary: Metrics in Prometheus's text format.
      security: []
      responses:
        "200":
          description: Success.
          content:
            text/plain:
              schema: { type: string }
        "503": { $ref: "#/components/responses/Unavailable" }
  /v1/events:
    get:
      operationId: listEvents
      summary: A page of the journal, oldest first.
      parameters:
        - { $ref: "#/components/parameters/after" }
        - { $ref: "#/components/parameters/limit" }
        - { $ref: "#/components/parameters/topic" }
        - name: items
          in: query
          description: With false, each event's `data.items` is left out.
          schema: { type: boolean, default: true }
      responses:
        "200":
          description: Success.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/EventPage" }
        "400": { $ref: "#/components/responses/BadRequest" }
        "401": { $ref: "#/components/responses/Unauthorized" }
        "410": { $ref: "#/components/responses/CursorGone" }
        "503": { $ref: "#/components/responses/Unavailable" }
  /v1/stream:
    get:
      operationId: streamEvents
      summary: The journal as server-sent events.
      parameters:
        - { $ref: "#/components/parameters/after" }
        - { $ref: "#/components/parameters/topic" }
        - { $ref: "#/components/parameters/lastEventId" }
      responses:
        "200":
          description: Each message's `data` is one Event, and its `id` is the cursor after it.
          content:
            text/event-stream:
              schema: { type: string }
        "400": { $ref: "#/components/responses/BadRequest" }
        "401": { $ref: "#/components/responses/Unauthorized" }
        "410": { $ref: "#/components/responses/CursorGone" }
        "503": { $ref: "#/components/responses/Unavailable" }
  /v1/houses:
    get:
      operationId: listHouses
      summary: The latest event of each house, by shard and serial.
      parameters:
        - { $ref: "#/components/parameters/page" }
        - { $ref: "#/components/parameters/limit" }
        - { $ref: "#/components/parameters/shard" }
        - { $ref: "#/components/parameters/acct" }
        - { $ref: "#/components/parameters/map" }
        - { $ref: "#/components/parameters/serial" }
        - { $ref: "#/components/parameters/key" }
        - { $ref: "#/components/parameters/dueBefore" }
        - { $ref: "#/components/parameters/nameOrSerial" }
        - { $ref: "#/components/parameters/stage" }
        - { $ref: "#/components/parameters/ifNoneMatch" }
      responses:
        "200":
          description: Success.
          headers:
            ETag: { $ref: "#/components/headers/ETag" }
          content:
            application/json:
              schema: { $ref: "#/components/schemas/HousePage" }
        "304": { $ref: "#/components/responses/NotModified" }
        "400": { $ref: "#/components/responses/BadRequest" }
        "401": { $ref: "#/components/responses/Unauthorized" }
        "503": { $ref: "#/components/responses/Unavailable" }
  /v1/vendors:
    get:
      operationId: listVendors
      summary: The latest event of each vendor, by shard and serial.
      parameters:
        - { $ref: "#/components/parameters/page" }
        - { $ref: "#/components/parameters/limit" }
        - { $ref: "#/components/parameters/shard" }
        - { $ref: "#/components/parameters/acct" }
        - { $ref: "#/components/parameters/map" }
        - { $ref: "#/components/parameters/serial" }
        - { $ref: "#/components/parameters/key" }
        - { $ref: "#/components/parameters/dueBefore" }
        - { $ref: "#/components/parameters/nameOrSerial" }
        - { $ref: "#/components/parameters/items" }
        - { $ref: "#/components/parameters/ifNoneMatch" }
      responses:
        "200":
          description: Success.
          headers:
            ETag: { $ref: "#/components/headers/ETag" }
          content:
            application/json:
              schema: { $ref: "#/components/schemas/VendorPage" }
        "304": { $ref: "#/components/responses/NotModified" }
        "400": { $ref: "#/components/responses/BadRequest" }
        "401": { $ref: "#/components/responses/Unauthorized" }
        "503": { $ref: "#/components/responses/Unavailable" }
  /v1/alerts:
    get:
      operationId: listAlerts
      summary: The latest event of each standing alert, by alertId.
      parameters:
        - { $ref: "#/components/parameters/page" }
        - { $ref: "#/components/parameters/limit" }
        - { $ref: "#/components/parameters/shard" }
        - { $ref: "#/components/parameters/acct" }
        - { $ref: "#/components/parameters/map" }
        - { $ref: "#/components/parameters/serial" }
        - { $ref: "#/components/parameters/key" }
        - { $ref: "#/components/parameters/dueBefore" }
        - { $ref: "#/components/parameters/nameOrSerial" }
        - name: order
          in: query
          description: "Shards that are down, and then as in a notice: login alerts, alerts by dueAt, and those with no date."
          schema: { enum: [urgency] }
        - { $ref: "#/components/parameters/rule" }
        - { $ref: "#/components/parameters/ifNoneMatch" }
      responses:
        "200":
          description: Success.
          headers:
            ETag: { $ref: "#/components/headers/ETag" }
          content:
            application/json:
              schema: { $ref: "#/components/schemas/AlertPage" }
        "304": { $ref: "#/components/responses/NotModified" }
        "400": { $ref: "#/components/responses/BadRequest" }
        "401": { $ref: "#/components/responses/Unauthorized" }
        "503": { $ref: "#/components/responses/Unavailable" }
  /v1/notices:
    get:
      operationId: listNotices
      summary: The latest notice of each account that has one.
      parameters:
        - { $ref: "#/components/parameters/page" }
        - { $ref: "#/components/parameters/limit" }
        - { $ref: "#/components/parameters/shard" }
        - { $ref: "#/components/parameters/acct" }
        - { $ref: "#/components/parameters/nameOrSerial" }
        - name: newsAfter
          in: query
          description: Only notices whose newsAt is later than this.
          schema: { type: string, format: date-time }
        - { $ref: "#/components/parameters/ifNoneMatch" }
      responses:
        "200":
          description: Success.
          headers:
            ETag: { $ref: "#/components/headers/ETag" }
          content:
            application/json:
              schema: { $ref: "#/components/schemas/NoticePage" }
        "304": { $ref: "#/components/responses/NotModified" }
        "400": { $ref: "#/components/responses/BadRequest" }
        "401": { $ref: "#/components/responses/Unauthorized" }
        "503": { $ref: "#/components/responses/Unavailable" }
  /v1/state/{topic}:
    get:
      operationId: listState
      summary: The latest event of each key of a compacted topic, a shard's own too.
      parameters:
        - name: topic
          in: path
          required: true
          description: The topic's short name, such as `houses`.
          schema: { type: string }
        - { $ref: "#/components/parameters/page" }
        - { $ref: "#/components/parameters/limit" }
        - { $ref: "#/components/parameters/shard" }
        - { $ref: "#/components/parameters/acct" }
        - { $ref: "#/components/parameters/map" }
        - { $ref: "#/components/parameters/serial" }
        - { $ref: "#/components/parameters/key" }
        - { $ref: "#/components/parameters/dueBefore" }
        - { $ref: "#/components/parameters/nameOrSerial" }
        - { $ref: "#/components/parameters/stage" }
        - { $ref: "#/components/parameters/items" }
        - { $ref: "#/components/parameters/ifNoneMatch" }
      responses:
        "200":
          description: Success.
          headers:
            ETag: { $ref: "#/components/headers/ETag" }
          content:
            application/json:
              schema: { $ref: "#/components/schemas/StatePage" }
        "304": { $ref: "#/components/responses/NotModified" }
        "400": { $ref: "#/components/responses/BadRequest" }
        "401": { $ref: "#/components/responses/Unauthorized" }
        "404": { $ref: "#/components/responses/NotFound" }
        "503": { $ref: "#/components/responses/Unavailable" }
  /v1/links:
    post:
      operationId: redeemLinkCode
      summary: Uses up a code that the game gave a player, and names the account.
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [code]
              properties:
                code: { type: string, description: "Case, spaces and hyphens are ignored." }
                client:
                  type: string
                  description: Names the visitor, so that wrong codes are counted for each.
      responses:
        "200":
          description: Success. The code will not work again.
          content:
            application/json:
              schema:
                type: object
                required: [shard, acct]
                properties:
                  shard: { type: string }
                  acct: { type: string }
                  acctCreated:
                    type: string
                    format: date-time
                    description: When the game made the account, where that is known. Store it with the link.
        "400": { $ref: "#/components/responses/BadRequest" }
        "401": { $ref: "#/components/responses/Unauthorized" }
        "404":
          description: The code is wrong, used or too old.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/Error" }
        "429": { $ref: "#/components/responses/TooManyRequests" }
        "503": { $ref: "#/components/responses/Unavailable" }
  /v1/logins:
    get:
      operationId: listLogins
      summary: One account's last 10 login results on each shard, newest first.
      parameters:
        - { name: acct, in: query, required: true, schema: { type: string, minLength: 1 } }
        - { $ref: "#/components/parameters/shard" }
        - { $ref: "#/components/parameters/ifNoneMatch" }
      responses:
        "200":
          description: Success.
          headers:
            ETag: { $ref: "#/components/headers/ETag" }
          content:
            application/json:
              schema: { $ref: "#/components/schemas/StatePage" }
        "304": { $ref: "#/components/responses/NotModified" }
        "400": { $ref: "#/components/responses/BadRequest" }
        "401": { $ref: "#/components/responses/Unauthorized" }
        "503": { $ref: "#/components/responses/Unavailable" }
  /v1/subscriptions:
    get:
      operationId: listSubscriptions
      summary: One account's subscription on each shard. Addresses are masked.
      parameters:
        - { name: acct, in: query, schema: { type: string, minLength: 1 } }
        - { name: refused, in: query, description: "Alone, in place of `acct`: up to 1,000 accounts whose messages were refused.", schema: { const: true } }
        - { $ref: "#/components/parameters/shard" }
      responses:
        "200":
          description: Success.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/Subscriptions" }
        "400": { $ref: "#/components/responses/BadRequest" }
        "401": { $ref: "#/components/responses/Unauthorized" }
  /v1/deliveries:
    get:
      operationId: listDeliveries
      summary: How far one account's news has got, on each shard where it has any.
      parameters:
        - { name: acct, in: query, required: true, schema: { type: string, minLength: 1 } }
      responses:
        "200":
          description: Success.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/Deliveries" }
        "400": { $ref: "#/components/responses/BadRequest" }
        "401": { $ref: "#/components/responses/Unauthorized" }
  /v1/unsubscribe:
    post:
      operationId: unsubscribe
      summary: Ends subscriptions, and lists their accounts. Needs the admin token.
      parameters:
        - { name: acct, in: query, required: true, description: An account or a mail address., schema: { type: string, minLength: 1 } }
        - { $ref: "#/components/parameters/shard" }
      responses:
        "200":
          description: Success.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/Subscriptions" }
        "400": { $ref: "#/components/responses/BadRequest" }
        "401": { $ref: "#/components/responses/Unauthorized" }
        "403": { $ref: "#/components/responses/Forbidden" }
        "503": { $ref: "#/components/responses/Unavailable" }
  /v1/rejections:
    get:
      operationId: listRejections
      summary: Up to 20 of the latest rejections, newest first.
      parameters:
        - { $ref: "#/components/parameters/ifNoneMatch" }
      responses:
        "200":
          description: Success.
          headers:
            ETag: { $ref: "#/components/headers/ETag" }
          content:
            application/json:
              schema: { $ref: "#/components/schemas/RejectionPage" }
        "304": { $ref: "#/components/responses/NotModified" }
        "400": { $ref: "#/components/responses/BadRequest" }
        "401": { $ref: "#/components/responses/Unauthorized" }
        "503": { $ref: "#/components/responses/Unavailable" }
  /v1/rejections/causes:
    get:
      operationId: listRejectionCauses
      summary: Each shard's latest 10 causes of rejections, newest first.
      parameters:
        - { $ref: "#/components/parameters/shard" }
        - { $ref: "#/components/parameters/ifNoneMatch" }
      responses:
        "200":
          description: Success.
          headers:
            ETag: { $ref: "#/components/headers/ETag" }
          content:
            application/json:
              schema: { $ref: "#/components/schemas/RejectionCauses" }
        "304": { $ref: "#/components/responses/NotModified" }
        "400": { $ref: "#/components/responses/BadRequest" }
        "401": { $ref: "#/components/responses/Unauthorized" }
        "503": { $ref: "#/components/responses/Unavailable" }
  /v1/summary:
    get:
      operationId: getSummary
      summary: Counts of things and alerts, over all shards.
      responses:
        "200":
          description: Success.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/Summary" }
        "400": { $ref: "#/components/responses/BadRequest" }
        "401": { $ref: "#/components/responses/Unauthorized" }
        "503": { $ref: "#/components/responses/Unavailable" }
  /v1/status:
    get:
      operationId: getStatus
      summary: The links, Kafka, the journal and the disk.
      responses:
        "200":
          description: Success.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/Status" }
        "401": { $ref: "#/components/responses/Unauthorized" }
        "503": { $ref: "#/components/responses/Unavailable" }
  /v1/options:
    get:
      operationId: listOptions
      summary: A connected emitter's options.
      parameters:
        - { $ref: "#/components/parameters/shard" }
      responses:
        "200":
          description: Success.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/Options" }
        "400": { $ref: "#/components/responses/BadRequest" }
        "401": { $ref: "#/components/responses/Unauthorized" }
        "503": { $ref: "#/components/responses/Unavailable" }
    post:
      operationId: setOptions
      summary: Answers once the shard has confirmed, or the change is staged. Needs the admin token.
      parameters:
        - { $ref: "#/components/parameters/shard" }
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [options]
              properties:
                options: { $ref: "#/components/schemas/OptionValues" }
      responses:
        "200":
          description: Success.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/Options" }
        "400": { $ref: "#/components/responses/BadRequest" }
        "401": { $ref: "#/components/responses/Unauthorized" }
        "403": { $ref: "#/components/responses/Forbidden" }
        "503": { $ref: "#/components/responses/Unavailable" }
  /v1/options/save:
    post:
      operationId: saveOptions
      summary: Sends what is staged, and answers once the shard has confirmed. Needs the admin token.
      parameters:
        - { $ref: "#/components/parameters/shard" }
      responses:
        "200":
          description: Success.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/Options" }
        "400": { $ref: "#/components/responses/BadRequest" }
        "401": { $ref: "#/components/responses/Unauthorized" }
        "403": { $ref: "#/components/responses/Forbidden" }
        "503": { $ref: "#/components/responses/Unavailable" }
  /v1/probe:
    post:
      operationId: runProbe
      summary: Starts the login probe; /v1/status gives the outcome. Needs the admin token.
      responses:
        "200":
          description: Success.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/LoginProbe" }
        "400": { $ref: "#/components/responses/BadRequest" }
        "401": { $ref: "#/components/responses/Unauthorized" }
        "403": { $ref: "#/components/responses/Forbidden" }
        "503": { $ref: "#/components/responses/Unavailable" }
  /v1/republish:
    get:
      operationId: getRepublish
      summary: How far the latest republish is. Needs the admin token.
      responses:
        "200":
          description: Success.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/Republish" }
        "400": { $ref: "#/components/responses/BadRequest" }
        "401": { $ref: "#/components/responses/Unauthorized" }
        "403": { $ref: "#/components/responses/Forbidden" }
        "503": { $ref: "#/components/responses/Unavailable" }
    post:
      operationId: startRepublish
      summary: Sends the state to Kafka again. Needs the admin token.
      parameters:
        - { $ref: "#/components/parameters/brokers" }
        - { $ref: "#/components/parameters/prefix" }
        - { $ref: "#/components/parameters/prune" }
      responses:
        "200":
          description: Success.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/Republish" }
        "400": { $ref: "#/components/responses/BadRequest" }
        "401": { $ref: "#/components/responses/Unauthorized" }
        "403": { $ref: "#/components/responses/Forbidden" }
        "503": { $ref: "#/components/responses/Unavailable" }
  /v1/forget:
    post:
      operationId: forgetShard
      summary: Starts to forget a disconnected shard. Needs the admin token.
      parameters:
        - { $ref: "#/components/parameters/shard" }
        - { $ref: "#/components/parameters/dryRun" }
      responses:
        "200":
          description: Success.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/Cleanup" }
        "400": { $ref: "#/components/responses/BadRequest" }
        "401": { $ref: "#/components/responses/Unauthorized" }
        "403": { $ref: "#/components/responses/Forbidden" }
        "404": { $ref: "#/components/responses/NotFound" }
        "503": { $ref: "#/components/responses/Unavailable" }
  /v1/erase:
    post:
      operationId: eraseAccount
      summary: Starts to erase an account, on one shard or on all. Needs the admin token.
      parameters:
        - { $ref: "#/components/parameters/acct" }
        - { $ref: "#/components/parameters/shard" }
        - { $ref: "#/components/parameters/dryRun" }
      responses:
        "200":
          description: Success.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/Cleanup" }
        "400": { $ref: "#/components/responses/BadRequest" }
        "401": { $ref: "#/components/responses/Unauthorized" }
        "403": { $ref: "#/components/responses/Forbidden" }
        "404": { $ref: "#/components/responses/NotFound" }
        "503": { $ref: "#/components/responses/Unavailable" }
  /v1/cleanup:
    get:
      operationId: getCleanup
      summary: How far the latest forgetting or erasure is. Needs the admin token.
      responses:
        "200":
          description: Success.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/Cleanup" }
        "400": { $ref: "#/components/responses/BadRequest" }
        "401": { $ref: "#/components/responses/Unauthorized" }
        "403": { $ref: "#/components/responses/Forbidden" }
  /v1/store:
    get:
      operationId: getStore
      summary: Where the data folder is. Needs the admin token.
      responses:
        "200":
          description: Success.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/Store" }
        "401": { $ref: "#/components/responses/Unauthorized" }
        "403": { $ref: "#/components/responses/Forbidden" }
  /v1/asyncapi:
    get:
      operationId: getAsyncApi
      summary: The AsyncAPI document for this sidecar's settings.
      responses:
        "200":
          description: Success.
          content:
            application/json:
              schema: { type: object, additionalProperties: true }
        "401": { $ref: "#/components/responses/Unauthorized" }
  /v1/schemas:
    get:
      operationId: listSchemas
      summary: Where each schema is served.
      responses:
        "200":
          description: Success.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/SchemaIndex" }
        "401": { $ref: "#/components/responses/Unauthorized" }
  /v1/schemas/{folder}/{name}.json:
    get:
      operationId: getSchema
      summary: One JSON Schema.
      parameters:
        - { $ref: "#/components/parameters/folder" }
        - { $ref: "#/components/parameters/name" }
      responses:
        "200":
          description: Success.
          content:
            application/json:
              schema: { type: object, additionalProperties: true }
        "401": { $ref: "#/components/responses/Unauthorized" }
        "404": { $ref: "#/components/responses/NotFound" }
components:
  securitySchemes:
    token: { type: http, scheme: bearer, description: The read token or the admin token. }
  parameters:
    after:
      name: after
      in: query
      description: A cursor, or `now` for the end. By default, the oldest event kept.
      schema: { type: string }
    lastEventId:
      name: Last-Event-ID
      in: header
      description: The last `id` received. It overrides `after`.
      schema: { type: string }
    ifNoneMatch:
      name: If-None-Match
      in: header
      description: The ETag of an earlier reply to the same request.
      schema: { type: string }
    topic:
      name: topic
      in: query
      description: A topic's short name, such as `alerts`.
      schema: { type: string }
    page:
      name: after
      in: query
      description: The `next` of this route's previous page.
      schema: { type: string }
    limit:
      name: limit
      in: query
      description: The most that a page holds. It is bounded in bytes too.
      schema: { type: integer, minimum: 1, maximum: 10000, default: 1000 }
    shard:
      name: shard
      in: query
      description: The shard's exact name.
      schema: { type: string }
    acct:
      name: acct
      in: query
      description: The account, in any case.
      schema: { type: string }
    map:
      name: map
      in: query
      description: The map, in any case.
      schema: { type: string }
    serial:
      name: serial
      in: query
      description: The serial of the thing.
      schema: { type: string, pattern: "^0x[0-9A-Fa-f]{1,8}$" }
    key:
      name: key
      in: query
      description: The key of the thing, exactly as its events have it in `subject`.
      schema: { type: string }
    items:
      name: items
      in: query
      description: With `false`, the events come without `data.items`.
      schema: { type: boolean, default: true }
    nameOrSerial:
      name: q
      in: query
      description: A part of the account, the owner's name or its own name, in any case; or its serial.
      schema: { type: string, minLength: 1, maxLength: 1024 }
    dueBefore:
      name: dueBefore
      in: query
      description: Only what has a known date before this instant.
      schema: { type: string, format: date-time }
    stage:
      name: stage
      in: query
      description: A stage of the thing's first rule, such as `IDOC` for houses.
      schema: { type: string }
    rule:
      name: rule
      in: query
      description: The alert's rule, such as `vendor-dismissal`.
      schema: { type: string }
    brokers:
      name: brokers
      in: query
      description: Refuse unless this is the sidecar's `kafka.brokers`.
      schema: { type: string }
    prefix:
      name: prefix
      in: query
      description: Refuse unless this is the sidecar's topic prefix.
      schema: { type: string }
    prune:
      name: prune
      in: query
      description: First read the compacted topics, and send a tombstone for each stale record.
      schema: { type: boolean }
    dryRun:
      name: dryRun
      in: query
      description: Only say what would go.
      schema: { type: boolean }
    folder:
      name: folder
      in: path
      required: true
      description: A protocol, such as `v5`, or `envelope`.
      schema: { type: string }
    name:
      name: name
      in: path
      required: true
      description: A kind, or `event` for the envelope.
      schema: { type: string }
  headers:
    ETag:
      description: Send it back in If-None-Match.
      required: true
      schema: { type: string }
  responses:
    NotModified:
      description: The earlier reply still holds.
      headers:
        ETag: { $ref: "#/components/headers/ETag" }
    TooManyRequests:
      description: This client must wait.
      headers:
        Retry-After: { description: In seconds., required: true, schema: { type: integer } }
      content:
        application/json:
          schema: { $ref: "#/components/schemas/Error" }
    BadRequest:
      description: A parameter is unknown, repeated or out of range.
      content:
        application/json:
          schema: { $ref: "#/components/schemas/Error" }
    Unauthorized:
      description: No token, or a wrong one.
      content:
        application/json:
          schema: { $ref: "#/components/schemas/Error" }
    Forbidden:
      description: The route needs the admin token.
      content:
        application/json:
          schema: { $ref: "#/components/schemas/Error" }
    NotFound:
      description: No such document, topic or shard, or the market is turned off.
      content:
        application/json:
          schema: { $ref: "#/components/schemas/Error" }
    CursorGone:
      description: The cursor is too old, or not from this journal. Reload the state.
      content:
        application/json:
          schema: { $ref: "#/components/schemas/Error" }
    Unavailable:
      description: The message has the reason. Try again.
      content:
        application/json:
          schema: { $ref: "#/components/schemas/Error" }
  schemas:
    Error:
      type: object
      required: [code, message]
      properties:
        code: { type: string }
        message: { type: string }
    Health:
      type: object
      required: [status]
      properties:
        status: { enum: [ok, ready] }
    Count: { type: integer, minimum: 0 }
    Counts:
      type: object
      additionalProperties: { $ref: "#/components/schemas/Count" }
    Event:
      description: A CloudEvents 1.0 event of any type. KnownEvent gives the data of the built-in types.
      type: object
      required: [specversion, id, source, type, time, data]
      properties:
        specversion: { const: "1.0" }
        id: { type: string }
        source: { type: string }
        type: { type: string }
        subject: { type: string }
        time: { type: string, format: date-time }
        dataschema: { type: string }
        data: { type: object, additionalProperties: true }
    # asyncapi.json is what `shardwire asyncapi` prints. Keep it beside this file.
    KnownEvent: { $ref: "asyncapi.json#/components/schemas/event.known" }
    HouseEvent: { $ref: "asyncapi.json#/components/schemas/event.v5.house.decay" }
    VendorEvent: { $ref: "asyncapi.json#/components/schemas/event.v5.vendor.listing" }
    NoticeEvent: { $ref: "asyncapi.json#/components/schemas/event.v5.account.notice" }
    RejectionEvent: { $ref: "asyncapi.json#/components/schemas/event.v5.frame.rejected" }
    AlertEvent:
      oneOf:
        - { $ref: "asyncapi.json#/components/schemas/event.v5.alert.raised" }
        - { $ref: "asyncapi.json#/components/schemas/event.v5.alert.updated" }
    EventPage:
      type: object
      required: [events, next, more]
      properties:
        events: { type: array, items: { $ref: "#/components/schemas/Event" } }
        next: { type: string, description: The cursor after this page. }
        more: { type: boolean, description: Whether to ask again at once. }
    HousePage:
      allOf:
        - { $ref: "#/components/schemas/Paging" }
        - required: [items]
          properties:
            items: { type: array, items: { $ref: "#/components/schemas/HouseEvent" } }
    VendorPage:
      allOf:
        - { $ref: "#/components/schemas/Paging" }
        - required: [items]
          properties:
            items: { type: array, items: { $ref: "#/components/schemas/VendorEvent" } }
    AlertPage:
      allOf:
        - { $ref: "#/components/schemas/Paging" }
        - required: [items]
          properties:
            items: { type: array, items: { $ref: "#/components/schemas/AlertEvent" } }
    NoticePage:
      allOf:
        - { $ref: "#/components/schemas/Paging" }
        - required: [items]
          properties:
            items: { type: array, items: { $ref: "#/components/schemas/NoticeEvent" } }
    RejectionPage:
      allOf:
        - { $ref: "#/components/schemas/Paging" }
        - required: [items]
          properties:
            items: { type: array, items: { $ref: "#/components/schemas/RejectionEvent" } }
    StatePage:
      allOf:
        - { $ref: "#/components/schemas/Paging" }
        - required: [items]
          properties:
            items: { type: array, items: { $ref: "#/components/schemas/Event" } }
    Paging:
      type: object
      required: [next, cursor]
      properties:
        next: { type: [string, "null"], description: Null on the last page. }
        cursor:
          type: string
          description: Where in the journal this page is true. Follow from the first page's.
    MarketPage:
      type: object
      required: [total, items, next]
      properties:
        total: { $ref: "#/components/schemas/Count", description: On all pages together. }
        items: { type: array, items: { $ref: "#/components/schemas/MarketItem" } }
        next: { type: [string, "null"], description: Null on the last page. }
    MarketItem:
      type: object
      required: [title, amount, price, unitPrice, vendor, shard]
      properties:
        title: { type: string }
        amount: { type: integer }
        price: { type: integer, minimum: 0, description: "In gold, for the whole stack." }
        unitPrice: { type: number, description: The price of one piece. A deed or a bag of one good counts as that many. }
        serial: { type: string }
        itemId: { type: integer, description: The number of the item's picture. }
        hue: { type: integer }
        description: { type: string, description: The seller's own words. }
        properties: { type: array, items: { type: string }, description: The tooltip's lines. }
        contents:
          description: What a bag that is sold as a whole holds.
          type: array
          items:
            type: object
            properties:
              title: { type: string }
              amount: { type: integer }
        vendor: { $ref: "#/components/schemas/MarketVendor" }
        shard: { type: string }
    MarketVendor:
      type: object
      required: [serial]
      properties:
        serial: { type: string }
        name: { type: string, description: The vendor's own name. }
        shopName: { type: string }
        map: { type: string }
        region: { type: string }
        x: { type: integer }
        y: { type: integer }
    MarketProperties:
      type: object
      required: [items]
      properties:
        items:
          type: array
          items:
            type: object
            required: [name, count, min, max]
            properties:
              name: { type: string }
              count: { type: integer, description: How often it occurs. }
              min: { type: number }
              max: { type: number }
    PublicShards:
      type: object
      required: [items]
      properties:
        items:
          type: array
          items:
            type: object
            required: [shard, up, online]
            properties:
              shard: { type: string }
              up: { type: boolean }
              online: { type: [integer, "null"], description: Null where it is not known. }
    Summary:
      type: object
      required: [housesByStage, vendorsByTimeLeft, alertsByRule]
      properties:
        housesByStage: { $ref: "#/components/schemas/Counts" }
        vendorsByTimeLeft:
          $ref: "#/components/schemas/Counts"
          description: By the shard's clock. Each vendor counts once, in the first that fits.
          required: [overdue, 24h, 72h, 7d, later, none]
        alertsByRule: { $ref: "#/components/schemas/Counts" }
      additionalProperties:
        $ref: "#/components/schemas/Counts"
        description: One for each other thing, such as `boatsByTimeLeft`.
    Status:
      type: object
      required: [version, startedAt, ready, reasons, shards, probe, journal, disk, counters]
      properties:
        version: { type: string }
        startedAt: { type: string, format: date-time }
        ready: { type: boolean }
        reasons: { type: array, items: { type: string }, description: Why it is not ready. }
        shards: { type: array, items: { $ref: "#/components/schemas/ShardStatus" } }
        thingTopics:
          type: object
          description: Each thing that is watched, with its topic's short name.
          additionalProperties: { type: string }
        refusedLinks:
          type: array
          description: The latest 8, by name and code. A name's entries go when it is welcomed.
          items: { $ref: "#/components/schemas/RefusedLink" }
        probe: { $ref: "#/components/schemas/LoginProbe" }
        outputs: { type: array, items: { $ref: "#/components/schemas/OutputStatus" } }
        kafka: { $ref: "#/components/schemas/OutputStatus", description: Kafka's entry of `outputs`. Absent where no broker is set. }
        webhooks: { type: array, items: { $ref: "#/components/schemas/OutputStatus" }, description: The webhooks among `outputs`. }
        subscriptions: { $ref: "#/components/schemas/Counts", description: "For `mail` and for `discord`, whether or not it is set up." }
        journal:
          type: object
          required: [events, bytes, maxBytes]
          properties:
            events: { $ref: "#/components/schemas/Count" }
            bytes: { $ref: "#/components/schemas/Count" }
            maxBytes: { $ref: "#/components/schemas/Count" }
            pausedFor: { type: string, description: Why intake is paused. }
            erasureUnfinished: { type: boolean, description: Run `account erase` again. }
            loss: { type: string, description: "A loss, repair or restore of the last week." }
        disk:
          type: object
          required: [freeBytes, bytes]
          properties:
            freeBytes: { $ref: "#/components/schemas/Count" }
            bytes: { $ref: "#/components/schemas/Count" }
        counters: { $ref: "#/components/schemas/Counts", description: Since this run began. }
    OutputStatus:
      type: object
      description: Only Kafka has `brokers` and `delivery`. A webhook, mail and Discord have the fields from `off` on.
      required: [kind, up, backlog, backlogAgeSec, warnings]
      properties:
        kind: { type: string, description: "`kafka`, `market`, `webhook`, `mail` or `discord`." }
        name: { type: string }
        up: { type: boolean, description: "It is on, and not failing." }
        trouble: { type: string }
        cure: { type: string, description: What the operator can do about the trouble. }
        backlog: { $ref: "#/components/schemas/Count" }
        backlogAgeSec: { type: number, minimum: 0 }
        warnings: { type: array, items: { type: string }, description: About single topics. }
        brokers: { type: string }
        delivery: { enum: [at-least-once, exactly-once] }
        "off": { type: boolean, description: Its receiver has turned it off. }
        subscribers: { $ref: "#/components/schemas/Count", description: Only for mail and Discord. }
        posted: { $ref: "#/components/schemas/Count" }
        reached: { type: boolean, description: Whether its present address has accepted any message. }
        accountsOwed: { $ref: "#/components/schemas/Count" }
        accountsRefused: { $ref: "#/components/schemas/Count" }
        owedSince: { type: string, format: date-time }
        lastError: { type: string }
        lastErrorAt: { type: string, format: date-time }
        setAside: { $ref: "#/components/schemas/Count" }
        stillAside: { $ref: "#/components/schemas/Count" }
        lastSetAside: { type: string, description: "The event's type and id, and why." }
        missedAt: { type: string, format: date-time, description: When it was behind retention. }
    Deliveries:
      type: object
      required: [items]
      properties:
        items:
          type: array
          items:
            type: object
            required: [shard, waiting, outputs]
            properties:
              shard: { type: string }
              waiting:
                type: array
                description: The items whose news has yet to go out.
                items:
                  type: object
                  required: [alertId, quiet]
                  properties:
                    alertId: { type: string }
                    until: { type: string, format: date-time, description: "By the shard's clock." }
                    quiet: { type: boolean, description: Whether it waits for the quiet hours to end. }
                    heldBecause: { type: string, description: "In place of `until`." }
              outputs:
                type: array
                description: Kafka, and each website's webhook that takes notices.
                items:
                  type: object
                  required: [kind, delivered]
                  properties:
                    kind: { type: string }
                    name: { type: string }
                    delivered: { type: boolean, description: Whether it has delivered the latest notice. }
                    trouble: { type: string }
    Subscriptions:
      type: object
      required: [items]
      properties:
        items:
          type: array
          items:
            type: object
            required: [shard, acct]
            properties:
              shard: { type: string }
              acct: { type: string }
              subscribed: { type: boolean }
              way: { type: string, description: "`mail` or `discord`." }
              to: { type: string, description: "The address, masked." }
              since: { type: string, format: date-time }
              toldAt: { type: string, format: date-time, description: When the last warning went. }
              told: { type: string, description: Its subject. }
              newsAt: { type: string, format: date-time, description: Of the notice that it told. }
              leftOut: { type: array, items: { type: string }, description: The alerts that it left out because they were in doubt. }
              ended: { type: string, description: "Why it has ended, as the player reads it." }
              refusal: { type: string, description: Why a message waits. }
              code:
                type: object
                description: A code that is yet to be typed.
                properties:
                  way: { type: string }
                  to: { type: string }
                  sent: { type: boolean }
                  expiresAt: { type: string, format: date-time }
                  failure: { type: string, description: Why it cannot be sent. }
    RefusedLink:
      type: object
      required: [peer, code, message, count, ageSec]
      properties:
        shard: { type: string, description: The name that its hello gave. }
        peer: { type: string }
        code: { type: string }
        message: { type: string }
        count: { $ref: "#/components/schemas/Count" }
        ageSec: { type: number, minimum: 0, description: Of the latest. }
    RejectionCauses:
      type: object
      required: [items]
      properties:
        items:
          type: array
          items:
            type: object
            required: [count, since, latest]
            properties:
              count: { $ref: "#/components/schemas/Count" }
              since: { type: string, format: date-time }
              latest: { $ref: "#/components/schemas/Event" }
    ShardStatus:
      type: object
      required: [name, link, dropped, houses, vendors, down]
      properties:
        name: { type: string }
        link: { enum: [disconnected, reliable, plain] }
        peer: { type: string }
        bootId: { type: string }
        seq: { $ref: "#/components/schemas/Count" }
        clock: { type: string, format: date-time }
        dropped: { $ref: "#/components/schemas/Count" }
        wordsProblem: { type: string, description: "Why the shard's items have only class names, and the cure." }
        houses: { $ref: "#/components/schemas/Count" }
        vendors: { $ref: "#/components/schemas/Count" }
        things: { $ref: "#/components/schemas/Counts", description: How many there are of each thing. }
        late: { type: boolean, description: Whether it has missed two heartbeats. }
        down: { type: boolean, description: Whether a shard-down alert stands. }
        saving: { type: boolean, description: Whether it is saving its world. }
        heldNews: { $ref: "#/components/schemas/Count", description: Alerts whose news waits until the shard sends their thing again. }
        heldBecause: { type: string }
        rejected: { type: array, items: { type: string }, description: "The kinds that were rejected, until a new boot, a whole sweep without that cause, or seven hours." }
        silentSec: { type: number, minimum: 0, description: "Counted only while this run of the sidecar listens." }
    LoginProbe:
      type: object
      required: [state, detail]
      properties:
        state: { enum: [not-ours, disabled, arming, armed, unconfirmed] }
        detail: { type: string, description: "What happened, and what to check." }
    OptionValues:
      type: object
      additionalProperties: { type: [boolean, number, string] }
    Options:
      type: object
      required: [shard, options, staged, dropped]
      properties:
        shard: { type: string }
        options: { $ref: "#/components/schemas/OptionValues", description: The values that the shard last reported. }
        staged: { $ref: "#/components/schemas/OptionValues", description: Changes that wait for a save. }
        dropped: { $ref: "#/components/schemas/OptionValues", description: Staged changes that the last hello dropped. }
        saveInSec: { type: integer, description: Until the staged changes are sent unasked. }
    Republish:
      type: object
      required: [done, events]
      properties:
        done: { type: boolean }
        events: { $ref: "#/components/schemas/Count" }
        pruned: { $ref: "#/components/schemas/Count" }
        trouble: { type: string }
    Cleanup:
      type: object
      required: [done, houses, vendors, events]
      properties:
        done: { type: boolean }
        houses: { $ref: "#/components/schemas/Count" }
        vendors: { $ref: "#/components/schemas/Count" }
        things: { $ref: "#/components/schemas/Counts", description: How many there are of each thing. }
        events: { $ref: "#/components/schemas/Count" }
        failure: { type: string, description: Why it has stopped short. }
        waitsFor: { type: string, description: What holds it up. }
    Store:
      type: object
      required: [dataDir]
      properties:
        dataDir: { type: string }
    SchemaIndex:
      type: object
      required: [envelope, schemas]
      properties:
        envelope: { type: string }
        schemas:
          type: array
          items:
            type: object
            required: [kind, protocol, dataschema, path]
            properties:
              kind: { type: string }
              protocol: { type: integer }
              dataschema: { type: string }
              path: { type: string }
