<?xml version="1.0" encoding="UTF-8"?>
<alto xmlns="http://www.loc.gov/standards/alto/ns-v3#">
  <Description><MeasurementUnit>mm10</MeasurementUnit></Description>
  <Layout>
    <Page ID="P1" PHYSICAL_IMG_NR="1" WIDTH="1000" HEIGHT="2000">
      <TextBlock ID="B1"><TextLine>
        <String ID="W1" HPOS="0" VPOS="0" WIDTH="90" HEIGHT="30" CONTENT="Masthead"/>
      </TextLine></TextBlock>
      <TextBlock ID="B2"><TextLine>
        <String ID="W2" HPOS="0" VPOS="100" WIDTH="90" HEIGHT="30" CONTENT="Tea"/>
        <String ID="W3" HPOS="100" VPOS="100" WIDTH="90" HEIGHT="30" CONTENT="from"/>
        <String ID="W4" HPOS="200" VPOS="100" WIDTH="90" HEIGHT="30" CONTENT="Ceylon"/>
      </TextLine></TextBlock>
      <TextBlock ID="B3"><TextLine>
        <String ID="W5" HPOS="0" VPOS="200" WIDTH="90" HEIGHT="30" CONTENT="news"/>
        <String ID="W6" HPOS="100" VPOS="200" WIDTH="90" HEIGHT="30" CONTENT="of"/>
        <String ID="W7" HPOS="200" VPOS="200" WIDTH="90" HEIGHT="30" CONTENT="Zürich"/>
        <String ID="W8" HPOS="300" VPOS="200" WIDTH="90" HEIGHT="30" CONTENT="and"/>
        <String ID="W9" HPOS="400" VPOS="200" WIDTH="90" HEIGHT="30" CONTENT="Ham-"/>
      </TextLine></TextBlock>
    </Page>
  </Layout>
</alto>
