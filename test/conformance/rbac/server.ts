import { setTimeout as sleep } from 'node:timers/promises';
import { collectionOf, eventually, type ApiServer } from '../api-server';
import type { Question } from './worlds';

export const CLUSTER_ROLES = '/apis/rbac.authorization.k8s.io/v1/clusterroles';

export async function review(server: ApiServer, { identity, access }: Question): Promise<boolean> {
  const [resource, subresource] = access.resource.split('/');
  const { status, body } = await server.send('POST', '/apis/authorization.k8s.io/v1/subjectaccessreviews', {
    apiVersion: 'authorization.k8s.io/v1',
    kind: 'SubjectAccessReview',
    spec: {
      user: identity.username,
      groups: identity.groups,
      resourceAttributes: { ...access, resource, subresource },
    },
  });
  if (status !== 201) throw new Error(`The review was refused: ${body.message}`);
  return body.status.allowed;
}

export async function withObjects(server: ApiServer, objects: any[], body: () => Promise<void>) {
  for (const name of new Set(objects.flatMap(({ metadata }) => metadata.namespace ?? []))) {
    await server.send('POST', '/api/v1/namespaces', {
      apiVersion: 'v1',
      kind: 'Namespace',
      metadata: { name },
    });
  }
  for (const object of objects) await server.create(object);
  await aggregation(server);
  await body();
  for (const object of objects)
    await server.send('DELETE', `${collectionOf(object)}/${object.metadata.name}`);
}

/** Waits until the aggregation controller has filled `admin` and has stopped writing. */
export async function aggregation(server: ApiServer) {
  const roles = async () => (await server.send('GET', CLUSTER_ROLES)).body.items;
  await eventually('roles to be aggregated', async () => {
    const before = JSON.stringify(await roles());
    await sleep(1500);
    const after = await roles();
    return (
      JSON.stringify(after) === before &&
      after.find(({ metadata }) => metadata.name === 'admin').rules?.length > 0
    );
  });
}
