"""Posts mail to a real Mailman 3, whose archive runner hands it to the HyperKitty plugin. No runner sends mail.

Arguments: a folder, the archive's URL, the token, and then files with one mail each.
Prints, as JSON, the Archived-At field that subscribers would get for each, and how many mails the plugin still holds.
"""

import email
import json
import sys
from pathlib import Path

folder, url, token, *files = sys.argv[1:]
Path(folder, "plugin.cfg").write_text(f"[general]\nbase_url: {url}\napi_key: {token}\n")
Path(folder, "mailman.cfg").write_text(f"""
[mailman]
layout: here
[paths.here]
var_dir: {folder}/var
[mta]
incoming: mailman.mta.null.NullMTA
[archiver.hyperkitty]
class: mailman_hyperkitty.Archiver
enable: yes
configuration: {folder}/plugin.cfg
""")

from mailman.core.initialize import initialize

initialize(f"{folder}/mailman.cfg")

from mailman.app.lifecycle import create_list
from mailman.config import config
from mailman.core.pipelines import process
from mailman.email.message import Message
from mailman.interfaces.domain import IDomainManager
from mailman.runners.archive import ArchiveRunner
from zope.component import getUtility

getUtility(IDomainManager).add("example.org")
mlist = create_list("dev@example.org")
config.db.commit()
links = []
for file in files:
    raw = Path(file).read_bytes()
    message = email.message_from_bytes(raw, Message)
    message.original_size = len(raw)
    process(mlist, message, {"listid": mlist.list_id}, mlist.posting_pipeline)
    links.append(message["Archived-At"])
    ArchiveRunner("archive")._one_iteration()
print(json.dumps({"links": links, "held": len(list(Path(config.ARCHIVE_DIR).rglob("*.pck")))}))
