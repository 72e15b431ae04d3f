"""Every limit on size, time and rate, in one place. docs/limits.md explains them."""

MEGABYTE = 1024 * 1024

# Definitions
SCOPES_PER_AGENT = 10
AGENT_NAME_CHARACTERS = 64
QUEUE_NAME_CHARACTERS = 64
DEFINITION_BYTES = 128 * 1024
DEFINITION_DEPTH = 20
DEFINITION_VALUES = 10_000  # counted with aliases written out
DEFINITION_REPAIRS = 10  # slips mended in one file; each costs another parse
PROBLEMS_SHOWN = 10
SCHEDULE_CHARACTERS = 300
MOVE_WAIT_SECONDS = 30  # how long rename and remove wait for a run to end

# Importing
IMPORT_WATCHES = 10_000
IMPORT_LIST_BYTES = 2 * MEGABYTE  # of urls.yaml or a plain list
IMPORT_YAML_VALUES = 200_000  # counted with aliases written out
IMPORT_ARCHIVE_BYTES = 4096 * MEGABYTE  # mostly snapshots, which are not read
IMPORT_INFLATED_BYTES = 64 * MEGABYTE  # of the settings in an archive
IMPORT_LABEL_CHARACTERS = 200
IMPORT_BRIEF_CHARACTERS = 8000

# Fetching
URL_CHARACTERS = 8000
PAGE_OPTION_CHARACTERS = 8000  # one selector, pattern, header or cookie
PAGE_OPTION_ENTRIES = 200  # in one of `exclude`, `ignore`, `headers`, `cookies`
PAGE_BYTES = 25 * MEGABYTE  # after decompression
PAGE_ENCODINGS = 2  # layers of compression
PAGE_GZIP_MEMBERS = 1000
FETCH_SECONDS = 20.0  # all hops and retries of one page, without its time in the queue
FETCH_QUEUE_SECONDS = 600.0
FETCH_ATTEMPTS = 3
FETCH_BACKOFF_SECONDS = 0.2  # before the second attempt; four times that before the third
FETCH_REDIRECTS = 10
FETCHES_AT_ONCE = 64
CONNECT_SECONDS = 6.0
HOST_CONNECTIONS = 6
HOST_BURST = 10  # requests to one public host before pacing starts
HOST_REQUESTS_PER_SECOND = 5.0
HOST_IDLE_SECONDS = 5.0  # how long an unused host keeps its connections
HOST_ADDRESS_SECONDS = 30.0  # how long a host in use keeps the addresses of its name
VALIDATOR_SECONDS = 24 * 3600  # how long "304 Not Modified" is believed without a full read

# The browser
BROWSER_PAGES = 3  # drawn at once
BROWSER_START_SECONDS = 60.0
BROWSER_CLOSE_SECONDS = 10.0
BROWSER_IDLE_SECONDS = 60.0
BROWSER_HEAP_MEGABYTES = 512  # for the scripts of one page
RENDER_SECONDS = 90.0  # one attempt at one page, with all its steps
RENDER_ATTEMPTS = 2
RENDER_BYTES = 100 * MEGABYTE  # all that one page transfers, and again once decompressed
RENDER_REQUESTS = 2000
RENDER_CONNECTIONS = 500
RENDER_CLICKS = 10
RENDER_STEP_SECONDS = 15.0  # for the element of a `click` or `wait_for` to show
RENDER_QUIET_SECONDS = 0.5  # without a request, a short timer or new text: the page is drawn
RENDER_TIMER_SECONDS = 3.0  # the longest timer that is waited for
RENDER_SETTLE_SECONDS = 10.0  # after which a page that is never quiet is taken as it is
RENDER_HOLD_SECONDS = 24 * 3600  # for which content lost with a failing request is not believed

# Child processes
CHILDREN = 2
CHILD_MEMORY_BYTES = 1024 * MEGABYTE
CHILD_KEPT_BYTES = 300 * MEGABYTE  # a child that grew past this is replaced after its call
CHILD_IDLE_SECONDS = 120  # then it ends; an agent that runs every minute keeps its child warm
CHILD_CPU_SECONDS = 3.0
CHILD_CPU_SECONDS_PER_MEGABYTE = 6.0  # added for the bytes that a call is given
CHILD_WAIT_FACTOR = 10  # a busy machine may stretch the CPU time by this much

# Parsing and comparing
PAGE_DEPTH = 1000  # elements inside one another
PAGE_BLOCKS = 250_000  # paragraphs, headings, list items and table rows
TABLE_COLUMNS = 100  # that are tied to a header; further ones are compared by their place
LINK_CHARACTERS = 8000  # of a target; a longer one is not compared
WEIGHED_CHANGES = 1000  # on one page; the rest are reported without a test for clocks and counters
MARKED_CHARACTERS = 200_000  # of one text that are marked word by word; the rest by the phrase

# Feeds, JSON and CSV
JSON_DEPTH = 100
CSV_ROWS = 1_000_000
CSV_COLUMNS = 16_384
CSV_CELLS = 5_000_000
FEED_ENTRIES = 20_000
DATA_HISTORY_BYTES = 24 * MEGABYTE  # of the earlier versions that are consulted for churn
DATA_NOISE = 1000  # differences that are kept for viewing; the rest are set aside unlisted
DATA_TUPLE_ITEMS = 16  # a list of figures up to this long is compared by place
DATA_LABEL_CHARACTERS = 120
DATA_EXCERPT_CHARACTERS = 200

# Runs and reports
STORE_LOCK_SECONDS = 60
LAST_BLOCKS_BYTES = 32 * MEGABYTE  # kept in memory, to spare parsing the old side again
SNAPSHOTS_COMPARED = 4  # the last one, and those before it that show what churns
DIGEST_CHANGES = 20
DIGEST_CHANGES_PER_SOURCE = 8
DIGEST_CHANGE_CHARACTERS = 300
TITLE_CHARACTERS = 110
CONTEXT_DAYS = 7  # how long a change from a `trigger: false` source waits for a report

# Slack
SLACK_FIRST_LOOK_DAYS = 1
SLACK_WINDOW_DAYS = 7  # in which replies, edits and deletions are found
SLACK_MESSAGES_PER_RUN = 50_000  # of one channel; the next run goes on from there
SLACK_MESSAGE_CHARACTERS = 100_000
SLACK_PAGES = 5000  # of one listing
SLACK_THREADS = 2000  # read in one run of one channel
SLACK_THREADS_REVIEWED = 20  # of those with no new reply, read again for edits in one run
SLACK_CALL_SECONDS = 30
SLACK_ATTEMPTS = 3
SLACK_LIMITED_ATTEMPTS = 6  # of a call that is answered with 429
SLACK_BACKOFF_SECONDS = 0.2  # four times longer before each further attempt
SLACK_READ_SECONDS = 900.0  # after which a read no longer waits out a rate limit
SLACK_WAIT_SECONDS = 130.0  # the same, where calls are scarce
SLACK_SCARCE_SECONDS = 6  # of waiting for each call, past which they are
SLACK_CALLS_OWED = 2  # of each method, that a read may wait for even after that
SIGNAL_QUERY_CHARACTERS = 1000
SLACK_NAME_SECONDS = 3600  # how long a person's name is remembered

# Notion
NOTION_ITEMS = 50_000  # blocks of one page, or rows and their listed references of one database
NOTION_BYTES = 64 * MEGABYTE  # of JSON for one page or database
NOTION_DEPTH = 50  # blocks inside one another
NOTION_READ_SECONDS = 20 * 60  # for one page or database, with its waits
NOTION_REQUEST_SECONDS = 60
NOTION_ATTEMPTS = 4  # at one request that fails
NOTION_THROTTLED_ATTEMPTS = 8  # at one request that is told to slow down
NOTION_BACKOFF_SECONDS = 0.5  # before the second attempt, and doubled for each one after
NOTION_WAIT_SECONDS = 300  # the longest Retry-After that a run waits for
NOTION_REQUESTS_AT_ONCE = 4  # for one token
NOTION_REQUESTS_PER_SECOND = 3.0  # once Notion has objected
NOTION_PACED_SECONDS = 120  # how long that pace is kept
NOTION_DOCTOR_SECONDS = 30

# Sending
SEND_SECONDS = 120.0  # one attempt; a long Slack report goes on from there at the next
SEND_ANSWER_SECONDS = 20.0  # one request, or one SMTP command
SEND_CONNECT_SECONDS = 10.0
MAIL_ACCEPT_SECONDS = 60.0  # servers scan a mail before they accept it
MAIL_HTML_BYTES = 80_000  # Gmail clips at about 102 KB
MAIL_SUBJECT_CHARACTERS = 160
POST_CHARACTERS = 9000  # a Slack message's blocks as JSON; Slack has refused 11,300
POST_SUMMARY_CHARACTERS = 3000  # of the first message, when a report needs several
POST_SECTION_CHARACTERS = 2900  # Slack allows 3,000
POST_HEADER_CHARACTERS = 150
POST_PAUSE_SECONDS = 1.0  # between the messages of one report
POST_NAME_SECONDS = 600  # how long a channel's name is taken to mean the same channel
POST_SETTLE_SECONDS = 30  # after an unclear post, during which Slack may still store it
POST_CLOCK_SKEW_SECONDS = 3600  # how far Slack's clock may be from ours in a look for a post

# The outbox
TARGETS = 20  # in one `deliver`
RECIPIENTS_PER_TARGET = 100
SENDS_AT_ONCE = 4  # to the recipients of one outbox's mail; other destinations never queue
DELIVERY_BACKOFF_SECONDS = 10  # before the second attempt; doubles with each one after
DELIVERY_LONGEST_BACKOFF_SECONDS = 3600
DELIVERY_LONGEST_RETRY_AFTER_SECONDS = 24 * 3600
DELIVERY_DAYS = 3  # a delivery fails for good once it is this old, and has had this many attempts:
DELIVERY_ATTEMPTS = 12
FIRST_ROLLUP_DAYS = 31

# The service
RUNS_AT_ONCE = 16  # runs that the worker takes from Prefect; `lookout run` does not queue for these
SERVER_START_SECONDS = 180  # the first start also builds Prefect's database
SERVER_STOP_SECONDS = 10
PULSE_SECONDS = 1  # how often the worker's event loop tells its supervisor that it turns
SERVER_PULSE_SECONDS = 5  # between the supervisor's requests to it
SERVER_HANG_SECONDS = 120  # without an answer, before it is killed
WORKER_STALL_SECONDS = 15  # without a pulse, before the service counts as down
WORKER_HANG_SECONDS = 60  # without a pulse, before the worker is killed
FAILURES_IN_A_ROW = 5  # of one child by itself, before `up` gives up
STEADY_SECONDS = 60  # a child that worked this long starts that count afresh
HEALTHY_POLL_SECONDS = 60  # the oldest answer from Prefect that counts as polling
HEARTBEAT_URL_SECONDS = 60  # between two pings
HEARTBEAT_URL_WAIT_SECONDS = 10
PREFECT_RUN_DAYS = 30  # after its end, a run leaves Prefect's history with its logs and artifacts
PREFECT_EVENT_DAYS = 7
RUN_STOP_SECONDS = 2  # how long a run may go on once the service is told to stop
DISK_FULL_BYTES = 2 * MEGABYTE  # with less free, a store may fail to write its next blocks
RUN_SECONDS = 3600  # the deadline of any flow; the default of `max_run_seconds`
RUN_SHORTEST_DEADLINE_SECONDS = 5
RUN_UNWIND_SECONDS = 10  # for an overdue run to stop, after which it counts as hung in a thread
RUN_BYSTANDER_SECONDS = 60  # that other runs then get, before the worker is ended
WORKER_THREADS = 32  # so that an agent with every source hung leaves the others enough
REQUEST_BYTES = 8 * MEGABYTE  # to the console or the local API; a form can triple a document
LOG_FILE_BYTES = 5 * MEGABYTE  # each log also keeps its previous file

# The console
FORM_FIELDS = 5000
SIGN_IN_LINK_SECONDS = 3600
SIGN_IN_SECONDS = 30 * 24 * 3600
WRONG_PASSWORD_SECONDS = 0.5  # before the next guess, by anyone
AGENTS_PAGE = 50
AGENT_SEARCH_CHARACTERS = 200
OVERVIEW_REPORTS = 5
PREVIEW_CHARACTERS = 4000  # of the text that a URL yields
CONNECTION_TEST_SECONDS = 60
RETRY_WAIT_SECONDS = 3  # for deliveries that were tried again, before the page answers
LAST_PAGE = 10_000  # of proposals, writes or insights
PROPOSALS_PAGE = 10
LISTED_CHANGE_CHARACTERS = 6000  # a longer proposal is decided on a page of its own
WRITES_PAGE = 30  # past changes to the knowledge base
INSIGHTS_PAGE = 30
INSIGHT_MESSAGES = 20  # the latest, on an insight's page
REFRESH_WAIT_SECONDS = 20  # for a refresh of insights, before the page answers
INBOX_PAGE = 30  # reports
INBOX_HELD = 1000  # of each agent's latest reports, in memory; older ones are found in its store
INBOX_SEARCH_CHARACTERS = 200
EVIDENCE_PAGE = 25  # changes, or pieces of noise
EVIDENCE_CHARACTERS = 1200  # of either side of a change, until it is opened whole
CHART_CHANGES = 400  # stored changes that are followed to draw one page's charts
CHARTS_PER_CHANGE = 3
IGNORE_REPLAY_DAYS = 30

# The model
MODEL_REQUESTS = 20  # in one run. This and the next three are defaults of the `model` key
MODEL_TOKENS = 400_000  # in and out, over all requests of one run
MODEL_REPLY_TOKENS = 8192
MODEL_SECONDS = 300.0  # without the time that a person takes to answer
MODEL_CALLS_PER_REPLY = 50
MODEL_NAME_CHARACTERS = 300
PROFILE_BYTES = 32 * 1024  # of each profile document
PROMPT_CHANGES_CHARACTERS = 60_000  # changes beyond this are reported without the model
PROMPT_CHANGE_CHARACTERS = 4000  # of either side; a longer change cannot be judged unimportant
PROMPT_REPORTS = 20  # earlier ones, so that the model does not repeat itself
PROMPT_REPORT_CHARACTERS = 1500
FINDINGS = 50
FINDING_CHARACTERS = 4000  # of each text in one
FINDING_EVIDENCE_SHOWN = 8
STEP_CHARACTERS = 500  # that are kept of a tool call's arguments

# Tools
ANSWER_CHARACTERS = 12_000  # of one answer; the model asks for the rest
ANSWER_ITEM_CHARACTERS = 2000  # of one message, change or table cell in an answer
QUERY_CHARACTERS = 400  # of a search; Brave takes no more
SEARCH_RESULTS = 10
SEARCH_SNIPPET_CHARACTERS = 500
SEARCH_SECONDS = 20.0
SEARCHES_PER_RUN = 20
WEB_FETCHES_PER_RUN = 20  # which link is opened tells a site a few bits each time
PAGE_LINKS = 500  # listed for one page
PAGE_PAST_CHANGES = 50
MESSAGES_LISTED = 100  # in one answer
HISTORY_SQL_CHARACTERS = 10_000
HISTORY_ROWS = 200  # in one answer
HISTORY_TABLE_BYTES = 16 * MEGABYTE  # of one table, as JSON; the newest rows are loaded
HISTORY_SECONDS = 15.0
HISTORY_MEMORY_BYTES = 400 * MEGABYTE

# The knowledge base
KNOWLEDGE_DOCUMENT_BYTES = 2 * MEGABYTE
KNOWLEDGE_PATH_CHARACTERS = 1000
KNOWLEDGE_NAME_BYTES = 255
KNOWLEDGE_DEPTH = 30
KNOWLEDGE_ENTRIES = 100_000  # files and folders that one call goes through
KNOWLEDGE_SCANNED_BYTES = 200 * MEGABYTE  # of text that one search or grep goes through
KNOWLEDGE_QUERY_CHARACTERS = 1000  # of a query or a pattern
KNOWLEDGE_GREP_SECONDS = 60
KNOWLEDGE_ANSWER_CHARACTERS = 16_000
KNOWLEDGE_LISTED = 200  # entries or matching lines in one answer
KNOWLEDGE_MATCH_CHARACTERS = 300  # of one matching line
KNOWLEDGE_PASSAGES = 12
KNOWLEDGE_PASSAGE_CHARACTERS = 1000
KNOWLEDGE_LINKS = 30
KNOWLEDGE_DIFF_LINES = 5000  # from the first change to the last; more are shown as all replaced

# PDF, Word, Excel and PowerPoint files
DOCUMENT_BYTES = 50 * MEGABYTE
DOCUMENT_INFLATED_BYTES = 300 * MEGABYTE  # all parts of an Office file
DOCUMENT_PARTS = 20_000
DOCUMENT_PAGES = 5000
DOCUMENT_CELLS = 2_000_000  # of one sheet, with the gaps between filled cells
DOCUMENT_CHARACTERS = 30_000_000  # of text in one file
DOCUMENT_HEADING_CHARACTERS = 200
DOCUMENT_CPU_SECONDS = 20.0  # for a file in the knowledge base, with more for each megabyte
DOCUMENT_SECONDS_PER_MEGABYTE = 3.0  # once inflated; added to any child's time, up to:
DOCUMENT_ADDED_SECONDS = 60.0
DOCUMENT_RETRY_SECONDS = 3600  # for which a refused file is not parsed again
DOCUMENTS_EXPLAINED = 5  # of those that a search or grep left out

# Editing those files
EDITS_WAITING = 200  # in one call, with those that wait for approval on the same document
EDIT_CHARACTERS = MEGABYTE  # of those edits, as JSON
EDIT_CELL_CHARACTERS = 32_767  # Excel's own

# Approvals
GRANT_MINUTES = 10
PROMPT_SECONDS = 15 * 60  # with no answer, after which the run goes on unattended
APPROVAL_WAIT_SECONDS = 30  # how long approving or denying waits for a run to end
PROPOSALS_WAITING = 200  # of one agent
TRUST_BYTES = MEGABYTE
QUESTION_CHARACTERS = 20_000
WITHHELD_RUN_CHARACTERS = 40
WITHHELD_SHORT_WORDS = 3
WITHHELD_ESCAPE_LAYERS = 4

# Search
SEARCH_WARM_BYTES = 1000 * MEGABYTE  # of all warm indexes; the least recently used go first
SEARCH_WORD_CHARACTERS = 100  # a longer word is matched by its start
SEARCH_SWEEP_SECONDS = 5  # until a purge in another process reaches the warm indexes

# Embeddings
EMBEDDING_TEXT_CHARACTERS = 8000  # the rest of a longer text is found by its words alone
EMBEDDING_DIMENSIONS = 8192
EMBEDDING_BATCH = 64  # texts in one request, and between writes; Google takes 100
EMBEDDING_STEP_CHARACTERS = 1000  # that the local model takes at once, while a query waits
EMBEDDING_THREADS = 4  # of the local model, and never more than half the cores
EMBEDDING_QUERY_SECONDS = 15
EMBEDDING_BATCH_SECONDS = 300
EMBEDDING_BUSY_PAUSES = (2, 15, 45)  # seconds, while a provider says that it is busy
EMBEDDING_REST_SECONDS = 120  # for which a model that failed is left alone
EMBEDDING_RETRY_SECONDS = 3600  # the service's longest wait before it tries that model again

# Brains
MEMORY_TITLE_CHARACTERS = 1000
MEMORY_CONTENT_CHARACTERS = 100_000
MEMORY_SOURCES = 1000
MEMORY_SOURCE_CHARACTERS = URL_CHARACTERS + 200
MEMORY_QUERY_CHARACTERS = 2000
MEMORIES_FOUND = 1000  # by one search
MEMORIES_LISTED = 20  # in one answer to a model
MEMORIES_CLOSE = 3  # that a model is told of when it saves
MEMORY_FILE_BYTES = 256 * MEGABYTE
MEMORY_FILE_RECORDS = 500_000

# Dreams
DREAM_CHANGES = 20_000  # the newest, that one dream loads
DREAM_SIGNALS = 5000
DREAM_CHECKS = 50_000
DREAM_FEEDBACK = 500
DREAM_PROMPT_CHARACTERS = 24_000  # of evidence, in one phase
DREAM_ITEM_CHARACTERS = 600  # of one text from a source, in a prompt
DREAM_GUIDANCE_CHARACTERS = 8000  # of `dreams.prompt`
DREAM_CANDIDATES = 20  # from one phase
DREAM_CITATIONS = 50
DREAM_TITLE_CHARACTERS = 200
DREAM_CONTENT_CHARACTERS = 1500
DREAM_DIARY_CHARACTERS = 4000
DREAM_NOTE_CHARACTERS = 1200
FEEDBACK_CHARACTERS = 2000

# Trends and insights
TREND_RECENT_DAYS = 30
TREND_CHANGES_IN_REPORT = 3000  # stored changes that are read to find a report's trends
TREND_CHANGES_IN_DREAM = 20_000
TREND_LINE_CHARACTERS = 2000
TREND_LINE_FIGURES = 30
TREND_VALUES = 100  # timelines that one dream proposes
TREND_STEPS_TOLD = 12
TREND_THEMES = 5
TREND_THEME_DAYS = 3
TREND_FAILURES = 3
TREND_FAILING_DAYS = 2
INSIGHT_SIGNALS = 100_000  # the latest, of all agents together
INSIGHT_SMALLEST = 3
INSIGHT_OPEN_CLUSTERS = 4000  # that a signal is compared with
INSIGHT_TREND_DAYS = 14
INSIGHT_LINKS = 50
INSIGHT_LOCK_SECONDS = 120
INSIGHT_TITLE_CHARACTERS = 200
INSIGHT_SUMMARY_CHARACTERS = 4000

# Skills
SKILLS_PER_AGENT = 20  # custom ones, however they are assigned
SKILL_BYTES = 256 * 1024  # of SKILL.md
SKILL_FRONT_MATTER_CHARACTERS = 16_000
SKILL_NAME_CHARACTERS = 200
SKILL_DESCRIPTION_CHARACTERS = 1024  # a longer one is cut
SKILL_ENTRIES = 2000  # files and folders in one skill
SKILL_QUERY_CHARACTERS = 1000

# Skills from repositories
UPSTREAM_SECONDS = 120  # all that git does for one skill
UPSTREAM_DOWNLOAD_BYTES = 500_000_000
UPSTREAM_LISTING_BYTES = 30_000_000  # of file names
UPSTREAM_FILES = 1000
UPSTREAM_BYTES = 50_000_000  # one skill's files together
UPSTREAM_PATH_CHARACTERS = 500  # also a URL or a ref
UPSTREAM_DIFF_LINES = 2000  # a longer file is shown whole, as matching lines takes too long
UPSTREAM_PREVIEWS = 4  # that the console holds in memory, to install the bytes it showed
UPSTREAM_LOCK_SECONDS = 30

# Loading skills
PROMPT_SKILL_CHARACTERS = 2000  # of a description
SKILL_LOADED_FILES_BYTES = 24_000  # of prose files that come with the body; others are asked for
SKILL_FILE_NAMES_CHARACTERS = 8000
SKILL_READ_FILE_BYTES = 5_000_000
SKILL_FILE_PAGE_CHARACTERS = 20_000
SKILL_FORK_DEPTH = 2
SKILL_RESULT_CHARACTERS = 20_000  # of a fork
SKILL_DRAFT_CHARACTERS = 20_000  # that a person must read before it is written

# MCP
MCP_SERVERS = 50
MCP_SERVER_NAME_CHARACTERS = 32
MCP_TOOL_NAME_CHARACTERS = 128
MCP_SECONDS = 60.0  # to start a server and list its tools, and again for each call
MCP_LONGEST_SECONDS = 600.0  # that a server's `timeout` may be
MCP_EXIT_SECONDS = 1.0  # for each step of ending a server
MCP_ANSWER_BYTES = 8 * MEGABYTE  # all that a server sends for one request
MCP_MESSAGES = 10_000  # for one request
MCP_DEPTH = 50  # of an answer or a schema
MCP_TOOLS_LISTED = 1000
MCP_TOOLS_GRANTED = 100  # of one server
MCP_DESCRIPTION_CHARACTERS = 2000
MCP_SCHEMA_CHARACTERS = 16_000
MCP_ERROR_CHARACTERS = 300
MCP_LABEL_CHARACTERS = 120
MCP_EXCERPT_CHARACTERS = 200

# The shell
SECRETS_PER_AGENT = 50
SHELL_COMMAND_CHARACTERS = 30_000
SHELL_SECONDS = 60
SHELL_START_SECONDS = 10
SHELL_OUTPUT_BYTES = MEGABYTE  # past it, the command is stopped
SHELL_SHOWN_CHARACTERS = 16_000
SHELL_MEMORY_BYTES = 1024 * MEGABYTE
SHELL_PROCESSES = 128
SHELL_SCRATCH_BYTES = 256 * MEGABYTE
SHELL_HIDDEN_ENTRIES = 1000  # in a folder that the sandbox sees; each costs a mount
HOST_FILE_BYTES = 4 * MEGABYTE
SKILL_MANIFEST_BYTES = 128 * 1024
SKILL_MANIFEST_DEPTH = 20
SKILL_MANIFEST_TOOLS = 20

# Retention
RETENTION_DAYS = 36_600
RETAINED_RUNS = 20  # the latest, however old
PRUNE_EVERY_SECONDS = 24 * 3600
PRUNE_SETTLE_SECONDS = 3600  # after an edit to a definition, or after a failure
PRUNE_WAIT_SECONDS = 30  # of `lookout prune`, for a run or a dream to end

# Backups
BACKUP_FILES = 2_000_000
BACKUP_BYTES = 1024 * 1024 * MEGABYTE  # inflated; a restore also needs that much free
BACKUP_MANIFEST_BYTES = 1024 * MEGABYTE

# Replay and export
REPLAY_SNAPSHOTS = 20_000  # compared in one replay
REPLAY_MODEL_RUNS = 50  # reports that the model is asked to write again
REPLAY_LEAD_IN_SNAPSHOTS = 14  # of each source, from before the start: enough to know what flaps
REPLAY_FLAPPING_LEAD_IN_SNAPSHOTS = 200  # each spell of flapping bears on how the next one ends
EXPORT_ROWS_AT_ONCE = 5000
EXPORT_REPORTS_AT_ONCE = 200
