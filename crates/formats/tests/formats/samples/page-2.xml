<?xml version="1.0" encoding="UTF-8"?>
<alto xmlns="http://www.loc.gov/standards/alto/ns-v3#">
  <Description><MeasurementUnit>mm10</MeasurementUnit></Description>
  <Layout>
    <Page ID="P2" PHYSICAL_IMG_NR="2" WIDTH="1000" HEIGHT="2000">
      <TextBlock ID="B1"><TextLine>
        <String ID="W1" HPOS="0" VPOS="0" WIDTH="90" HEIGHT="30" CONTENT="burg"/>
        <String ID="W2" HPOS="100" VPOS="0" WIDTH="90" HEIGHT="30" CONTENT="today"/>
      </TextLine></TextBlock>
      <TextBlock ID="B2"><TextLine>
        <String ID="W3" HPOS="0" VPOS="100" WIDTH="90" HEIGHT="30" CONTENT="printed"/>
        <String ID="W4" HPOS="100" VPOS="100" WIDTH="90" HEIGHT="30" CONTENT="here"/>
      </TextLine></TextBlock>
    </Page>
  </Layout>
</alto>
