#!/bin/sh
# Creates a git repository with the files that the guides' patches change.
set -eu

folder=${1:?usage: example-repo.sh NEW-FOLDER}
mkdir "$folder"
cd "$folder"
mkdir include src tools

cat > include/port.h <<'EOF'
#ifndef PORT_H
#define PORT_H

#include <stdint.h>

struct port {
	uint64_t guid;
	uint16_t lid;
	uint8_t state;
};

int port_query(struct port *port);

#endif
EOF

cat > src/sweep.c <<'EOF'
#include "port.h"
#include "sweep.h"

static int sweep_port(struct port *port)
{
	int err = port_query(port);

	if (err)
		return err;
	return route_update(port);
}
EOF

cat > src/config.c <<'EOF'
#include <stdio.h>
#include "config.h"

int config_load(struct config *config, const char *path)
{
	FILE *file = fopen(path, "r");

	if (!file)
		return -1;
	if (config_parse(config, file))
		return -1;
	fclose(file);
	return 0;
}
EOF

cat > include/perfmgr.h <<'EOF'
#include <stdint.h>
#include "redirect.h"

struct monitored_node {
	uint64_t guid;
	unsigned int tbl_size;
	struct redirect *redirects;
};

int node_init(struct monitored_node *node, unsigned int ports);
EOF

cat > src/perfmgr.c <<'EOF'
#include <stdlib.h>
#include "perfmgr.h"

int node_init(struct monitored_node *node, unsigned int ports)
{
	node->redirects = calloc(ports, sizeof(*node->redirects));
	if (!node->redirects)
		return -1;
	node->tbl_size = ports;
	return 0;
}

struct redirect *node_redirect(struct monitored_node *node, unsigned int port)
{
	if (port >= node->tbl_size)
		return NULL;
	return &node->redirects[port];
}
EOF

cat > tools/fabstat.c <<'EOF'
#include <stdio.h>
#include "port.h"

void print_port(const struct port *port)
{
	printf("guid:  %016lx\n", port->guid);
	printf("lid:   %u\n", port->lid);
	printf("state: %s\n", state_name(port->state));
}
EOF

git init --quiet --initial-branch=main
git config user.name 'Farah Haddad'
git config user.email farah@example.org
git add .
# The commit is older than the example mail, because repair looks for a base at the mail's date.
date=2024-01-15T12:00:00+01:00
GIT_AUTHOR_DATE=$date GIT_COMMITTER_DATE=$date git commit --quiet --message 'Release 1.3'
