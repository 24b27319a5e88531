import swagger from '@fastify/swagger';
import swaggerUi from '@fastify/swagger-ui';
import { basePathOf, pathTo } from '../base-path.ts';
import type { Context, Server } from '../context.ts';
import { API_DOCS } from '../links.ts';
import { bundleRoutes } from './bundles.ts';
import { commandRoutes } from './commands.ts';
import { confirmationRoutes } from './confirmations.ts';
import { correctionRoutes } from './corrections.ts';
import { ruleRoutes } from './delegation-rules.ts';
import { eventRoutes } from './events.ts';
import { landingRoutes } from './landing.ts';
import { messageRoutes } from './messages.ts';
import { moderationRoutes } from './moderation.ts';
import { retestRoutes } from './retests.ts';
import { reviewerRoutes } from './reviewers.ts';
import { searchRoutes } from './search.ts';
import { seriesRoutes } from './series.ts';
import { trackingRoutes } from './tracking.ts';
import { triageRoutes } from './triage.ts';
import { webhookRoutes } from './webhooks.ts';
import { projectRoutes } from './projects.ts';
import { textRoutes } from './text.ts';
import { whyRoutes } from './why.ts';

const PREFIX = '/api/v1';
/** The API documentation needs inline styles and requests. That is safe because it never renders mail as markup. */
const DOCS_CONTENT_SECURITY_POLICY =
  "default-src 'self'; img-src 'self' data:; style-src 'self' 'unsafe-inline'; base-uri 'none'; frame-ancestors 'none'";

export async function apiRoutes(server: Server, context: Context): Promise<void> {
  const basePath = basePathOf(context.settings);
  await server.register(swagger, {
    stripBasePath: false,
    openapi: {
      openapi: '3.1.0',
      info: {
        title: 'patchtrail',
        version: '1',
        description: 'A mailing-list archive that understands patches.',
      },
      ...(basePath && { servers: [{ url: context.settings.publicUrl ?? basePath }] }),
      components: { securitySchemes: { token: { type: 'http', scheme: 'bearer' } } },
    },
    transform: ({ schema, url, route: { config } }) => ({
      schema: {
        ...schema,
        hide: schema?.hide ?? !url.startsWith(PREFIX),
        security:
          (config?.scope ?? 'read') !== 'read' || context.settings.isPrivate
            ? [{ token: [config?.scope ?? 'read'] }]
            : [],
      },
      url,
    }),
  });
  await server.register(swaggerUi, {
    routePrefix: API_DOCS,
    indexPrefix: basePath,
    uiHooks: {
      // The plugin's own redirect from this old address would lose the base path.
      preHandler: (request, reply, next) =>
        request.routeOptions.url === `${API_DOCS}/static/index.html`
          ? void reply.redirect(pathTo(`${API_DOCS}/`))
          : next(),
    },
    staticCSP: DOCS_CONTENT_SECURITY_POLICY,
    theme: { title: 'patchtrail API' },
    uiConfig: { layout: 'BaseLayout' },
  });
  await server.register(
    async (api: Server) => {
      api.get('/openapi.json', { schema: { hide: true } }, () => server.swagger());
      api.get('/', { schema: { hide: true } }, (_, reply) => reply.redirect(pathTo(API_DOCS)));
      for (const addRoutes of [
        searchRoutes,
        messageRoutes,
        seriesRoutes,
        textRoutes,
        whyRoutes,
        reviewerRoutes,
        landingRoutes,
        trackingRoutes,
        retestRoutes,
        triageRoutes,
        ruleRoutes,
        projectRoutes,
        correctionRoutes,
        confirmationRoutes,
        commandRoutes,
        bundleRoutes,
        moderationRoutes,
        eventRoutes,
        webhookRoutes,
      ])
        addRoutes(api, context);
    },
    { prefix: PREFIX },
  );
}
