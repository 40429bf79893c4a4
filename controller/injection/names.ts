/** Of the chart's Service and MutatingWebhookConfiguration, and of the controller's Secret for them. */
export const webhookName = (release: string): string => `${release}-webhook`
