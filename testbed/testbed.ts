import type { Cluster } from './cluster.ts'
import { installFixtures } from './fixtures.ts'
import { Kubectl } from './kubectl.ts'
import { awaitWebhook, buildImages, installOperator } from './operator.ts'
import { step } from './progress.ts'

/** Fills an empty cluster with the images, the chart and the fixtures. Collections are the caller's to add. */
export async function furnish(cluster: Cluster, images: string[], values?: object): Promise<void> {
  const kubectl = new Kubectl(cluster.kubeconfig)
  await Promise.all([
    step('Building the operator and runtime images', () => buildImages(cluster)),
    ...images.map((image) => step(`Getting ${image} (slow the first time)`, () => cluster.provideImage(image))),
  ])
  await step('Installing the chart', () => Promise.all([installOperator(kubectl, values), installFixtures(kubectl)]))
  await awaitWebhook(kubectl)
}
